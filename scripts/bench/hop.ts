// One task from start to finish, by hand and with Hop.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { type Figures, type Plan, type Recorder, SLOW_ROUNDS } from './figures.js'
import { command } from './product.js'
import type { Workload } from './workload.js'

export async function timeByHand(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  const tree = `${root}.worktree`
  await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 1, async (record) => {
    const added = await shell.run(root, `git worktree add -q -B task ${quote(tree)}`)
    const attempt = await workload.attempt(tree)
    const committed = await shell.run(tree, 'git add -A && git commit -qm task')
    const merged = await shell.run(root, `git merge -q task && git worktree remove ${quote(tree)}`)
    record('git worktree add', added.ms)
    record('task by hand', added.ms + committed.ms + merged.ms)
    workload.assertApplied(attempt)
    await shell.run(root, 'sync -f .')
  })
}

export async function timeTask(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  await figures.repeat(rounds, 2, async (record) => {
    await task(workload, (name, ms) => record(`hop ${name}`, ms))
    record('node -e 0, beside hop status', (await shell.run(root, 'node -e 0')).ms)
    record('hop status', (await shell.run(root, 'git hop status')).ms)
  })
}

export async function timeFirstTask(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 0, async (record) => {
    await workload.reset()
    // Another command than the check's, so that the landing cannot reuse its evidence.
    await task(workload, (name, ms) => record(`first hop ${name}`, ms), 'true landed', true)
  })
}

async function task(
  workload: Workload,
  record: Recorder,
  landingCheck = 'true',
  isFirst = false,
): Promise<void> {
  const { shell, root } = workload
  const begun = await command<{ workspace: string }>(workload, 'git hop begin task')
  record('begin', begun.ms)
  // An agent thinks for a while, which is when the spare is made.
  await backgroundWork(workload)
  if (isFirst) await shell.run(root, 'sync -f .')
  const attempt = await workload.attempt(begun.data.workspace, 'git diff >/dev/null')
  const steps = {
    check: '-- true',
    propose: '--summary edit',
    land: `-- ${landingCheck}`,
    complete: '--summary done',
  }
  let total = begun.ms
  for (const [name, words] of Object.entries(steps)) {
    const { ms } = await shell.run(begun.data.workspace, `git hop ${name} ${words}`)
    if (isFirst) await backgroundWork(workload)
    record(name, ms)
    total += ms
  }
  record('task', total)
  await backgroundWork(workload)
  workload.assertApplied(attempt)
  await workload.assertClean()
}

/** Waits until no process that Hop started in the background is at work on this repository. */
export async function backgroundWork({ root }: Workload): Promise<void> {
  const isUpkeep = (pid: string): boolean => {
    try {
      return (
        readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('git-hop\0upkeep') &&
        readlinkSync(`/proc/${pid}/cwd`).startsWith(root)
      )
    } catch {
      return false
    }
  }
  while (readdirSync('/proc').some(isUpkeep)) await sleep(20)
}
