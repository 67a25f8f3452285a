// Workspaces in a real project whose dependencies are installed, against worktrees made by hand.
import { strict as assert } from 'node:assert'
import { existsSync } from 'node:fs'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import type { Figures, Plan } from './figures.js'
import { backgroundWork } from './hop.js'
import { command } from './product.js'
import type { Workload } from './workload.js'

const OPEN_ATTEMPTS = 8

export async function timeDependencies(
  workload: Workload,
  figures: Figures,
  { install }: Plan,
): Promise<void> {
  const { shell, root } = workload
  if (!install) return
  const byHand = `${root}.by-hand`
  for (let count = 0; count < OPEN_ATTEMPTS; count++) {
    const tree = quote(`${byHand}/${count}`)
    const made = await shell.run(root, `git worktree add -qd ${tree} && cd ${tree} && ${install}`)
    figures.add('worktree and install', made.ms)
    await shell.run(root, 'sync -f .')
    const { ms, data } = await command<{ workspace: string }>(workload, 'git hop begin task')
    assert(existsSync(`${data.workspace}/node_modules`))
    if (count > 0) figures.add('warm workspace', ms)
    await backgroundWork(workload)
  }
  // `du` counts a file with several links once, so the checkout, which comes first, takes those.
  const megabytesBeyondRoot = async (folder: string): Promise<number> =>
    parseInt((await shell.run(root, `du -sm . ${quote(folder)} | tail -n 1`)).stdout)
  figures.add('MB of eight attempts', await megabytesBeyondRoot(`${root}.hop`))
  figures.add('MB of eight worktrees', await megabytesBeyondRoot(byHand))
  await shell.run(root, `rm -rf ${quote(byHand)}`)
}
