// Runs a program that takes over the terminal, such as an interactive agent.
import { constants } from 'node:os'
import type { ResultPromise } from 'execa'
import { CommandError, errorCode } from './errors.js'
import type { Program } from './run-program.js'
import { ignoreSignal, withSignalHandlers } from './signals.js'

/** Returns the exit code as a shell gives it. Throws if the program cannot start. */
export async function runInForeground({ argv, cwd, env }: Program): Promise<number> {
  const { execa } = await import('execa')
  const options = { cwd, env, extendEnv: false, stdio: 'inherit', reject: false } as const
  let child: ResultPromise<typeof options> | undefined
  // The program shares our process group, so the terminal sends it Ctrl-C and Ctrl-\ directly.
  const forward = (signal: NodeJS.Signals): void => void child?.kill(signal)
  const { exitCode, signal, cause } = await withSignalHandlers(
    { SIGINT: ignoreSignal, SIGQUIT: ignoreSignal, SIGTERM: forward, SIGHUP: forward },
    () => (child = execa(argv[0]!, argv.slice(1), options)),
  )
  if (signal) return 128 + constants.signals[signal]
  if (exitCode !== undefined) return exitCode
  const why = errorCode(cause) === 'ENOENT' ? 'was not found' : 'cannot be run'
  throw new CommandError('cannot_start', `the program '${argv[0]}' ${why}`, {
    next: 'check its name, and that it is on the PATH',
    cause,
  })
}
