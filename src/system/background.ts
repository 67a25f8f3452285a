import { spawn } from 'node:child_process'
import { currentScope } from './command-scope.js'
import type { Program } from './run-program.js'

/**
 * Starts a program that outlives the command, and that nobody waits for. Returns false if it cannot
 * start. The server leaves the start to its caller, and does not hear how that went.
 */
export function startInBackground({ argv, cwd, env }: Program): boolean {
  const { startInCaller } = currentScope()
  if (startInCaller) {
    startInCaller({ argv, cwd, env })
    return true
  }
  const child = spawn(argv[0]!, argv.slice(1), { cwd, env, detached: true, stdio: 'ignore' })
  child.on('error', () => {}).unref()
  return child.pid !== undefined
}
