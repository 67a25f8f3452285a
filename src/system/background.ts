import { spawn } from 'node:child_process'

export interface BackgroundProgram {
  argv: readonly string[]
  cwd: string
  env: Record<string, string | undefined>
}

/** Starts a program that outlives the command. Nobody waits for it, or hears if it fails. */
export function startInBackground({ argv, cwd, env }: BackgroundProgram): void {
  spawn(argv[0]!, argv.slice(1), { cwd, env, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
}
