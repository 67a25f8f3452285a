// Many agents at once: the landing queue, the board, and what their landings cost plain Git.
import { strict as assert } from 'node:assert'
import { readFileSync, writeFileSync } from 'node:fs'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import type { Figures, Plan } from './figures.js'
import { backgroundWork } from './hop.js'
import { command, hopSdk } from './product.js'
import type { Workload } from './workload.js'

const AGENTS = 16
const CHECK_SECONDS = 5
const OPEN_ATTEMPTS = 30
const LANDINGS = 300

export async function timeQueue(workload: Workload, figures: Figures): Promise<void> {
  const { shell, root, files } = workload
  const runs = `${root}.runs`
  const check = `echo >>${quote(runs)}; sleep ${CHECK_SECONDS}; test ! -e broken`
  const land = (workspace: string): string =>
    `(cd ${quote(workspace)} && git hop land -- sh -c ${quote(check)}; echo exit $?) &`
  let used = 0
  // The lone landing makes the worktree in which checks run.
  for (const [variant, count, broken] of [
    ['a first landing', 1, -1],
    ['sixteen landings', AGENTS, -1],
    ['sixteen landings, one broken', AGENTS, 10],
  ] as const) {
    const paths = files.slice(used, (used += count))
    const workspaces: string[] = []
    for (const [at, path] of paths.entries()) {
      const workspace = await begin(workload)
      const edit = `echo '// landed' >>${quote(path)}${at === broken ? ' && touch broken' : ''}`
      await shell.run(workspace, `${edit} && git hop propose --summary edit`)
      workspaces.push(workspace)
    }
    writeFileSync(runs, '')
    await shell.run(root, 'sync -f .')
    const { ms, stdout } = await shell.run(root, `${workspaces.map(land).join(' ')} wait`)
    figures.add(variant, ms)
    figures.add(`${variant}: runs of the check`, readFileSync(runs).length)
    assert.equal(stdout.match(/^exit 0$/gm)?.length, count - Number(broken >= 0))
    for (const [at, path] of paths.entries()) {
      assert.equal(readFileSync(`${root}/${path}`, 'utf8').endsWith('// landed\n'), at !== broken)
      const ending =
        at === broken ? 'git clean -qf && git checkout -q . && git hop cancel' : 'git hop complete'
      await shell.run(workspaces[at]!, ending)
    }
    await workload.assertClean()
  }
  figures.add('sixteen checks in turn', AGENTS * CHECK_SECONDS * 1000)
}

export async function timeBoard(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const workspaces: string[] = []
  for (const count of [1, OPEN_ATTEMPTS]) {
    while (workspaces.length < count) {
      workspaces.push(await begin(workload))
      await workload.attempt(workspaces.at(-1))
    }
    await figures.repeat(rounds, 1, async (record) => {
      await workload.attempt(workspaces[0])
      const { ms, data } = await command<{ attempts: unknown[] }>(workload, 'git hop board')
      assert.equal(data.attempts.length, count)
      record(`board, ${count} open`, ms)
    })
  }
}

export async function timePlainGit(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  const hop = hopSdk(workload)
  for (let count = 0; count < LANDINGS; count++) {
    const { workspace, attempt } = await hop.begin({ prompt: 'task' })
    await workload.attempt(workspace!)
    await hop.land({ state: attempt.id, summary: 'edit' })
    await hop.complete({ state: attempt.id, summary: 'done' })
  }
  await hop.close()
  await backgroundWork(workload)
  // A local clone takes the objects as they are, loose or packed, and none of Hop's refs.
  const [remote, clone] = [quote(`${root}.remote`), `${root}.clone`]
  await shell.run(
    root,
    `git clone -q --bare . ${remote} && git clone -qn ${remote} ${quote(clone)} && git remote add bench ${remote}`,
  )
  await figures.repeat(rounds, 1, async (record) => {
    for (const [where, cwd, name] of [
      ['with Hop', root, 'bench'],
      ['without Hop', clone, 'origin'],
    ] as const) {
      record(`git fetch ${where}`, (await shell.run(cwd, `git fetch -q ${name}`)).ms)
      record(`git log --all ${where}`, (await shell.run(cwd, 'git log --all >/dev/null')).ms)
    }
  })
  await shell.run(root, `git remote remove bench && rm -rf ${remote} ${quote(clone)}`)
}

async function begin(workload: Workload): Promise<string> {
  const { data } = await command<{ workspace: string }>(workload, 'git hop begin task')
  await backgroundWork(workload)
  return data.workspace
}
