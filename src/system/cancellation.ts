// The abort signal of the command that is running. Engines ask for it here, so that it need not be
// handed down through every call.

import { AsyncLocalStorage } from 'node:async_hooks'
import { CommandError } from './errors.js'

const signals = new AsyncLocalStorage<AbortSignal>()

/** Runs a command that is to stop when `signal` says that its caller has gone. */
export function withAbortSignal<T>(signal: AbortSignal, command: () => T): T {
  return signals.run(signal, command)
}

/** Call this just before recording an intent. What has been recorded is carried through. */
export function stopIfCancelled(): void {
  if (!signals.getStore()?.aborted) return
  throw new CommandError('interrupted', 'the command was interrupted', { next: 'run it again' })
}
