// What the running command's surroundings offer to the code below it. One process may run several
// commands at once, so this follows each through its `await`s, and no engine has to hand it down.
import { AsyncLocalStorage } from 'node:async_hooks'

export interface CommandScope {
  /** Aborted once the command's caller has gone, or has cancelled it. */
  signal?: AbortSignal
  /** Brings `signal` up to date now, without a turn of the event loop. */
  checkCaller?(): void
  /** Tells the user, on stderr, why the command is taking long. */
  tell?(text: string): void
  /** Hears when a program that may ask the user something starts, and when it ends. */
  onPrompt?(isOpen: boolean): void
  /** Set in the server: has the caller's own process run one of the user's programs. */
  runInCaller?<T>(runner: ProgramRunner, program: object): Promise<T>
  /** Set in the server: has the caller's own process start a background program. */
  startInCaller?(program: object): void
}

/** The functions that run a program to its end. */
export type ProgramRunner = 'runCommand' | 'runProgram'

const scopes = new AsyncLocalStorage<CommandScope>()

export function currentScope(): CommandScope {
  return scopes.getStore() ?? {}
}

/** Runs `action` in the current scope, with these additions. */
export function withScope<T>(additions: CommandScope, action: () => T): T {
  return scopes.run({ ...currentScope(), ...additions }, action)
}
