// What people use instead of Hyperion.
import { strict as assert } from 'node:assert'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import type { Figures, Plan } from './figures.js'
import type { Workload } from './workload.js'

export async function timePeers(workload: Workload, figures: Figures, plan: Plan): Promise<void> {
  const { shell, root } = workload
  await timeGit(workload, figures, plan, 'Git', 'git')
  if (plan.newGit) {
    const git = `${quote(plan.newGit)} -c core.fsmonitor=true -c core.untrackedCache=true`
    await shell.run(
      root,
      `${git} status --porcelain && ${git} fsmonitor--daemon status && ${git} status --porcelain`,
    )
    await timeGit(workload, figures, plan, 'Git with fsmonitor', git).finally(() =>
      shell.run(
        root,
        `${git} fsmonitor--daemon stop; git update-index --no-fsmonitor --no-untracked-cache`,
      ),
    )
  }
  if (plan.jj) await timeJujutsu(workload, figures, plan, `${quote(plan.jj)} --quiet`)
}

async function timeGit(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
  name: string,
  git: string,
): Promise<void> {
  const { shell, root } = workload
  await figures.repeat(rounds, 1, async (record) => {
    await workload.attempt()
    const { ms } = await shell.run(root, `${git} reset -q --hard && ${git} clean -qfd`)
    record(`${name}: reset and clean`, ms)
    await workload.assertClean()
  })
  const shadow = `GIT_INDEX_FILE=.git/shadow-index ${git}`
  await shell.run(root, 'cp -p .git/index .git/shadow-index')
  await figures.repeat(rounds, 1, async (record) => {
    let tree = ''
    await workload.round({
      async checkpoint() {
        const { ms, stdout } = await shell.run(root, `${shadow} add -A && ${shadow} write-tree`)
        record(`${name}: shadow index checkpoint`, ms)
        tree = stdout
      },
      async rollback() {
        const restore = `${shadow} add -A && ${shadow} read-tree -u --reset ${tree}`
        record(`${name}: shadow index rollback`, (await shell.run(root, restore)).ms)
      },
    })
  })
  await workload.dropUncommitted()
}

async function timeJujutsu(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
  jj: string,
): Promise<void> {
  const { shell, root } = workload
  // In a clone, since jj keeps refs and moves HEAD.
  const clone = `${root}.jj`
  await shell.run(
    root,
    `git clone -q . ${quote(clone)} && cd ${quote(clone)} && ${jj} git init --colocate && sleep 1 && ${jj} util snapshot && sync -f .`,
  )
  const changes = async (): Promise<string> =>
    (await shell.run(clone, `${jj} --ignore-working-copy diff --summary`)).stdout
  await figures.repeat(rounds, 2, async (record) => {
    await workload.attempt(clone)
    record('jj: snapshot', (await shell.run(clone, `${jj} util snapshot`)).ms)
    assert.notEqual(await changes(), '')
    await shell.run(clone, `${jj} restore`)
    await workload.attempt(clone)
    record('jj: restore', (await shell.run(clone, `${jj} restore`)).ms)
    assert.equal(await changes(), '')
  })
  // The clone stays: for a minute after many files are deleted, ext4 is slow to make new ones.
  await shell.run(root, 'sync -f .')
}
