import { whileMayPrompt } from '../system/command-scope.js'
import { runProgram } from '../system/run-program.js'
import type { Context } from './command.js'
import { safe } from './text.js'

/** A shell reads the answer, since the server has no terminal and its caller runs such programs. */
const ASK = 'printf "%s [y/N] " "$1" >/dev/tty && read -r answer </dev/tty && printf %s "$answer"'

export function canAsk({ terminal }: Context): boolean {
  return terminal.stderr
}

/** Asks on the terminal. Without one, the answer is no. Do not hold a lock meanwhile. */
export async function confirm(context: Context, question: string): Promise<boolean> {
  if (!canAsk(context)) return false
  const argv = ['/bin/sh', '-c', ASK, 'sh', safe(question)]
  const { stdout } = await whileMayPrompt(() =>
    runProgram({ argv, cwd: '/', env: context.env, isUserProgram: true }),
  )
  return /^y(es)?$/i.test(Buffer.from(stdout).toString().trim())
}
