// A command's scope lets low-level code reach its caller, to see a cancellation, print a remark or
// run a program. A process may run several commands at once, so each scope follows its `await`s.
import { AsyncLocalStorage } from 'node:async_hooks'
import { CommandError } from './errors.js'

export interface CommandScope {
  /** Aborted once the command's caller has gone, or has cancelled it. */
  signal?: AbortSignal
  /** Brings `signal` up to date now, without a turn of the event loop. */
  checkCaller?(): void
  /** Prints a remark on the command's stderr at once, such as why it is taking long. */
  tell?(text: string): void
  /** Hears when a program that may ask the user something starts, and when it ends. */
  onPrompt?(isOpen: boolean): void
  /** Hears when one of the user's commands starts in a process group, and when that has ended. */
  onProcessGroup?(group: ProcessGroup | undefined): void
  /** Set in the server: has the caller's own process run one of the user's programs. */
  runInCaller?<T>(runner: ProgramRunner, program: object): Promise<T>
  /** Set in the server: has the caller's own process start a background program. */
  startInCaller?(program: object): void
}

export interface ProcessGroup {
  id: number
  /** The process that started it, and waits for it. */
  parent: number
}

/** The functions that run a program to its end. */
export type ProgramRunner = 'runCommand' | 'runProgram'

const scopes = new AsyncLocalStorage<CommandScope>()

export function currentScope(): CommandScope {
  return scopes.getStore() ?? {}
}

export function withScope<T>(additions: CommandScope, action: () => T): T {
  return scopes.run({ ...currentScope(), ...additions }, action)
}

/** Call just before recording an intent, after which the work is finished even if cancelled. */
export function stopIfCancelled(): void {
  const { checkCaller, signal } = currentScope()
  checkCaller?.()
  if (signal?.aborted) throw interruption()
}

export function interruption(): CommandError {
  return new CommandError('interrupted', 'the command was interrupted', { next: 'run it again' })
}

/** Says something beside a command's result: on stderr, or for the SDK, as a process warning. */
export function tellUser(message: string): void {
  const { tell = (text: string) => process.emitWarning(text) } = currentScope()
  tell(message)
}

/** Runs a program that may ask for a password on the terminal, where progress is drawn. */
export async function whileMayPrompt<T>(run: () => Promise<T>): Promise<T> {
  const { onPrompt } = currentScope()
  onPrompt?.(true)
  try {
    return await run()
  } finally {
    onPrompt?.(false)
  }
}
