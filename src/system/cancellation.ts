import { currentScope, withScope } from './command-scope.js'
import { CommandError } from './errors.js'

/** Runs a command that is to stop when `signal` says that its caller has gone. */
export function withAbortSignal<T>(signal: AbortSignal, command: () => T): T {
  return withScope({ signal }, command)
}

/** Call this just before recording an intent. What has been recorded is carried through. */
export function stopIfCancelled(): void {
  const { checkCaller, signal } = currentScope()
  checkCaller?.()
  if (signal?.aborted) throw interruption()
}

export function interruption(): CommandError {
  return new CommandError('interrupted', 'the command was interrupted', { next: 'run it again' })
}
