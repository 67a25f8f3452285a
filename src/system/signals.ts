type Handlers = Partial<Record<NodeJS.Signals, (signal: NodeJS.Signals) => void>>

/**
 * Handles these signals while `work` runs. A program must be started inside `work`: it can be at
 * work before `spawn` has returned, and an unhandled signal would then end us and leave it running.
 */
export async function withSignalHandlers<T>(
  handlers: Handlers,
  work: () => Promise<T>,
): Promise<T> {
  const entries = Object.entries(handlers)
  for (const [signal, handler] of entries) process.on(signal, handler)
  try {
    return await work()
  } finally {
    for (const [signal, handler] of entries) process.off(signal, handler)
  }
}

export function ignoreSignal(): void {}
