// What a rollback cannot put right, and so says.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import t from '../support/tap.js'
import { AGENTS } from '../../src/agents/agents.js'
import { checkpoint } from '../../src/hyperion/commands/checkpoint.js'
import { status } from '../../src/hyperion/commands/status.js'
import { closeStores, withHyperion } from '../../src/hyperion/open.js'
import { HOOK_SETTINGS } from '../../src/hyperion/settings.js'
import { watchedWorktrees } from '../../src/worktree/status/working-tree-pool.js'
import { assertUndone, FILES, setUp } from '../support/hyperion.js'
import { type Place, Sandbox } from '../support/sandbox.js'
import { onTerminal } from '../support/terminal.js'

/** File times are coarser than the clock. */
const nextTick = () => sleep(25)

const PROJECTS = [
  ['', 'package.json', 'package-lock.json', 'node_modules/.package-lock.json', 'npm ci'],
  ['web/', 'package.json', 'pnpm-lock.yaml', 'node_modules/.modules.yaml', 'pnpm install'],
  ['', 'package.json', 'bun.lock', 'node_modules/added', 'bun install'],
  ['', 'pyproject.toml', 'uv.lock', '.venv/lib/python3.12/site-packages/added', 'uv sync'],
]

for (const [at, manifest, lock, written, command] of PROJECTS) {
  t.test(`'${command}' is advised once an install outdates the restored files`, async (t) => {
    const folder = at + written.split('/')[0]
    const files = { [at + manifest]: '1', [at + lock]: '1', '.gitignore': 'node_modules\n.venv\n' }
    const { repo, workspace } = setUp(t, files)
    repo.write({ [at + written.replace('added', 'first')]: '1' })
    await nextTick()
    const id = await workspace.snapshot()
    const edit = { [at + manifest]: '2', [at + lock]: '2' }
    repo.write(edit)
    t.notOk((await workspace.rollback(id)).staleInstalls, 'nothing was installed')
    await nextTick()
    repo.write({ ...edit, [at + written]: '2' })
    await nextTick()
    t.match((await workspace.rollback(id)).staleInstalls, [{ path: folder, command }])
    t.match(workspace.warnings, [
      `'${folder}' no longer matches the restored files; run '${command}`,
    ])
    t.notOk((await workspace.redo()).staleInstalls, 'a redo makes them match again')
    if (at) return
    repo.git('clean', '-qfdx')
    t.match((await workspace.rollback(id)).staleInstalls, [{ path: folder, reason: 'gone' }])
  })
}

t.test("the agents' hook settings are covered, even in an ignored folder", async (t) => {
  for (const { folder, projectFile } of Object.values(AGENTS))
    t.ok(HOOK_SETTINGS.includes(`${folder}/${projectFile}`), folder)
  const { repo, workspace } = setUp(t, { ...FILES, '.gitignore': '.claude/\nhooks.json\n' })
  const bare = await workspace.snapshot()
  repo.write({ '.claude/settings.local.json': 'hooks', '.codex/hooks.json': 'hooks' })
  await assertUndone(t, repo, workspace, 'git clean -qfdx')

  const id = await workspace.snapshot()
  repo.write({ '.claude/settings.local.json': 'secret', '.claude/notes': 'mine' })
  t.equal(await workspace.exportPatch(id), '', 'they stay out of patches')
  await workspace.rollback(bare)
  t.same(fs.readdirSync(repo.path('.claude')), ['notes'])
  t.match(workspace.warnings, [/settings\.local\.json.* agent hooks/])
})

function writeUnseen(repo: Place, path: string) {
  fs.linkSync(repo.path(path), repo.path('../link'))
  fs.writeFileSync(repo.path('../link'), 'unseen\n')
  fs.unlinkSync(repo.path('../link'))
}

const skip = process.platform !== 'linux' && 'needs inotify'

t.test(
  'a rollback from the command line finds a write that no watcher saw',
  { skip },
  async (t) => {
    const repo = new Sandbox(t, { server: true }).repo(FILES)
    repo.hyperion('checkpoint')
    repo.hyperion('checkpoint')
    writeUnseen(repo, 'a')
    t.same(repo.hyperion('rollback').modified, ['a'])
  },
)

t.test('a rollback that missed a write is reported, and not completed', { skip }, async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('cp -r src ../other; echo other > ../other/c')
  const id = await workspace.snapshot()
  writeUnseen(repo, 'a')
  repo.write({ b: 'bad' })
  await nextTick()
  t.same((await workspace.rollback(id)).modified, ['b'])
  repo.write({ b: 'later' })
  repo.sh('rm -r src; mv ../other src')
  await workspace.status(id, { scan: true })
  const warning = /^the rollback to ckpt_\w+ was incomplete: .* to 'a'; run/
  t.match(workspace.warnings.splice(0), [warning])
  t.match(repo.hyperion('checkpoint').warnings, [warning], 'another process says so too')
  t.equal(repo.read('a'), 'unseen\n')
  await workspace.status(id)
  t.same(workspace.warnings, [], 'until a checkpoint has recorded it')
})

t.test('a large worktree is scanned once a turn has ended', { skip }, async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  for (let n = 0; n < 5000; n++) fs.mkdirSync(repo.path(`src/${n}`))
  t.teardown(() => closeStores().then(() => watchedWorktrees.forget()))
  const use = (action) => withHyperion({ cwd: repo.root, env: repo.env }, { watch: true }, action)
  await use(checkpoint)
  writeUnseen(repo, 'a')
  t.match(await use(status), { modified: { length: 0 } })
  await use((hyperion) => checkpoint(hyperion, {}, 'turn-end'))
  // Timers fire in order, so the scan is queued by then.
  await nextTick()
  t.match(await use(status), { modified: ['a'] })
})

const cannotMount = spawnSync('unshare', ['-m', 'true']).status !== 0 && 'needs mount namespaces'

t.test(
  'a file that has filled the disk is offered for deletion',
  { skip: cannotMount },
  async (t) => {
    const repo = new Sandbox(t).repo(FILES)
    const script = `mkdir ../small; mount -t tmpfs -o size=8m none ../small; cp -a . ../small; cd ../small
    head -c 1500000 /dev/urandom > dataset; git hyperion checkpoint > /dev/null
    echo bad > a; cat /dev/zero > 'src/run away.log' || true; cd src
    git hyperion rollback 2>&1 | tail -n 1
    git hyperion --json rollback --delete-unsaved . | grep -o '"usage"'
    git hyperion --json rollback --delete-unsaved 'run away.log' 3>> 'run away.log' | grep -o still_written
    git hyperion rollback --delete-unsaved 'run away.log'; cat ../a; ls . ../dataset`
    t.match(repo.ok('unshare', ['-m', 'sh', '-ec', script]).split('\n'), [
      /delete 'src\/run away.log' \(\d\.\d MiB\) for good.* --delete-unsaved='run away.log'$/,
      '"usage"',
      'still_written',
      'restored  a',
      /^a$/,
      '../dataset',
      '',
      '.:',
      /^c$/,
    ])
  },
)

t.test('on a terminal, a rollback asks about that file', { skip: cannotMount }, async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  repo.write({
    '../script': `mkdir ../small; mount -t tmpfs -o size=4m none ../small; cp -a . ../small; cd ../small
      git hyperion checkpoint; echo bad > a; cat /dev/zero > big
      git hyperion rollback; test -f big && echo kept; git hyperion rollback; cat a; ls`,
  })
  const shown = onTerminal(repo, 'unshare -m sh ../script', 'n\ny\n')
  t.match(
    shown,
    /Delete 'big' .*\[y\/N\][^]*kept[^]*deleted 'big' without saving it\s+a\s+a\s+b\s+src/,
  )
})

t.test('a disk without a limit is not full', { skip: cannotMount }, async (t) => {
  const repo = new Sandbox(t).repo(FILES)
  const script = `mkdir ../free; mount -t tmpfs -o size=0 none ../free; cp -a . ../free; cd ../free
    git hyperion checkpoint; head -c 2000000 /dev/zero > big.log; git hyperion rollback 2>&1`
  t.match(repo.ok('unshare', ['-m', 'sh', '-ec', script]), /nothing differs from \w+$/)
})
