import { readConfig } from '../git/repository/config.js'
import { openRepository } from '../git/repository/repository.js'
import { gitText } from '../git/repository/run.js'
import { runProgram } from '../system/run-program.js'
import type { Context, ToolName } from './command.js'

const CANNOT_RUN = [126, 127]

/** Shows text through Git's pager; false if there is none to use. */
export async function showInPager(
  text: string | Uint8Array,
  tool: ToolName,
  context: Context,
): Promise<boolean> {
  if (!context.terminal.stdout || context.env.GIT_PAGER === 'cat') return false
  const repository = openRepository(context)
  // Git itself runs the pager that `pager.<tool>` names; all that is left to do here is obey "off".
  const setting = (await readConfig(repository)).text(`pager.${tool}`)
  if (/^(false|no|off|0)$/i.test(setting ?? '')) return false
  const pager = await gitText(repository, ['var', 'GIT_PAGER'], { expect: [1] })
  if (pager === '' || pager === 'cat') return false

  const { exitCode } = await runProgram({
    argv: ['sh', '-c', pager],
    cwd: context.cwd,
    env: { LESS: 'FRX', LV: '-c', ...context.env, GIT_PAGER_IN_USE: 'true' },
    input: text,
    ownsTerminal: true,
    isUserProgram: true,
  })
  return !CANNOT_RUN.includes(exitCode)
}
