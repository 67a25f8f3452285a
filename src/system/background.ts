import { spawn } from 'node:child_process'
import { currentScope } from './command-scope.js'
import type { Program } from './run-program.js'

/** Starts a program that outlives the command. Nobody waits for it, or hears if it fails. */
export function startInBackground({ argv, cwd, env }: Program): void {
  const { startInCaller } = currentScope()
  if (startInCaller) return startInCaller({ argv, cwd, env })
  spawn(argv[0]!, argv.slice(1), { cwd, env, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
}
