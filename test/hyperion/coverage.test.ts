import fs from 'node:fs'
import t from '../support/tap.js'
import { assertUndone, FILES, open, setUp, stateOf, UNCHANGED } from '../support/hyperion.js'

const NEST =
  'git init -q nested; echo n > nested/n; git -C nested add n; git -C nested commit -qm n'

t.test('.env files and tracked files are covered though ignored', async (t) => {
  const { repo, workspace } = setUp(t)
  const covered = ['.env', 'data/tracked', 'node_modules/tracked', 'src/.env.local']
  const others = [
    'x.log',
    'data/.env',
    'data/x',
    'node_modules/x',
    'src/node_modules/p/x',
    '.hop/x',
  ]
  const fill = (text: string) =>
    repo.write(Object.fromEntries([...covered, ...others].map((path) => [path, text])))
  fill('old').git('add', '-f', 'data/tracked', 'node_modules/tracked')
  await workspace.snapshot()
  fill('new').write({ '.git/description': 'new' })
  t.hasStrict(await workspace.rollback(), { ...UNCHANGED, modified: covered })
  for (const path of covered) t.equal(repo.read(path), 'old', path)
  for (const path of [...others, '.git/description']) t.equal(repo.read(path), 'new', path)
})

t.test('the patterns come from Git config, or from the SDK', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('git config hyperion.track "*.log"; git config hyperion.ignore "tmp/**"')
  const other = open(t, repo, { track: [], ignoredPatterns: ['node_modules'] })
  const [mine, theirs] = [await workspace.snapshot(), await other.snapshot()]
  repo.write({ '.env': '', 'x.log': '', 'tmp/x': '', 'node_modules/x': '' })
  t.same((await workspace.reconcile(mine)).created, ['node_modules/x', 'x.log'])
  t.same((await workspace.reconcile(theirs)).created, ['tmp/x'])
  repo.git('config', 'hyperion.ignore', '!src/keep')
  await t.rejects(workspace.snapshot(), { code: 'bad_setting' })
})

t.test('coverage is judged by the rules of the checkpoint', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ 'data/db': 'precious', note: 'note' })
  await assertUndone(t, repo, workspace, 'printf "note\\nnew\\n" > .gitignore; touch new; rm note')
  t.equal(repo.read('data/db'), 'precious')
})

t.test('an uncovered file in the way stops a rollback', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('rm a; mkdir a; touch a/x.log; echo z > b')
  const before = stateOf(repo)
  await t.rejects(workspace.rollback(), { code: 'path_in_the_way', exitCode: 23 })
  t.strictSame(stateOf(repo), before)
})

t.test('a new directory that holds uncovered files stays, and is not called removed', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('mkdir -p x/y; touch x/y/z.log x/new; mkfifo pipe')
  t.hasStrict(await workspace.rollback(), { created: ['x/new'] })
  t.strictSame(await workspace.rollback().then(({ created, savedAs }) => [created, savedAs]), [
    [],
    null,
  ])
  t.same(
    ['x/y/z.log', 'pipe', 'x/new'].map((path) => repo.exists(path)),
    [true, true, false],
  )
})

t.test('an untracked file above the limit is named, and never touched', async (t) => {
  const { repo, workspace } = setUp(t, { ...FILES, tracked: 'x'.repeat(2000) })
  repo.git('config', 'hyperion.maxFileSize', '1k')
  repo.write({ note: 'note', big: 'x'.repeat(2000) })
  const { stderr } = repo.run('git', ['hyperion', 'checkpoint'])
  t.match(stderr, /^warning: 'big' is above hyperion.maxFileSize/)
  const restored = await assertUndone(
    t,
    repo,
    workspace,
    'touch new.txt; cat big >> note; : > tracked',
  )
  t.strictSame([restored.created, restored.unprotected], [['new.txt'], []])
  t.match(workspace.warnings, [/'big'/])

  repo.write({ big: 'shrunk', other: 'y'.repeat(2000) })
  t.same((await workspace.rollback()).unprotected, ['big', 'other'])
  t.same([repo.read('big'), repo.exists('other')], ['shrunk', true])
  await t.rejects(workspace.exportPatch(), { code: 'patch_too_large' })
})

t.test('edits inside a submodule and a nested clone are undone', async (t) => {
  const { sandbox, repo, workspace } = setUp(t)
  const library = sandbox.repo({ l: 'l', '.gitignore': 'out\n' }, 'library')
  repo.sh(`git submodule -q add '${library.root}' sub; git commit -qm sub
    git clone -q '${library.root}' clone; touch sub/mine.log clone/out`)
  await assertUndone(t, repo, workspace, 'echo z | tee sub/l sub/mine.log clone/l clone/new')
  await assertUndone(t, repo, workspace, 'rm -r sub')
  repo.write({ 'clone/out': 'built' })
  t.strictSame(await workspace.reconcile(), UNCHANGED, "a nested repository's own rules hold")
})

t.test("a deleted nested repository's files return, with a warning", async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh(`${NEST}; git init -q unborn; echo u > unborn/u`)
  const before = repo.picture()
  await workspace.snapshot()
  // The new .git is likely to get the inode of an old one.
  repo.sh('rm -rf nested unborn; git init -q other')
  await workspace.rollback()
  t.strictSame(repo.picture(), before)
  t.notOk(repo.exists('nested/.git') || repo.exists('unborn/.git'))
  t.match(workspace.warnings, [/the '.git' of 'nested', 'unborn' is gone/])
})

t.test('a repository cloned since is moved aside whole, and redo brings it back', async (t) => {
  const { repo, workspace } = setUp(t)
  const { movedAside } = await assertUndone(t, repo, workspace, `${NEST}; touch nested/x.log`)
  t.match(movedAside, [{ path: 'nested' }])
  await workspace.gc()
  await workspace.redo()
  t.equal(repo.cd('nested').git('log', '--format=%s'), 'n')

  const [{ to }] = (await workspace.rollback()).movedAside
  t.equal(repo.cd(to).git('log', '--format=%s'), 'n')
  t.ok(to.startsWith((await workspace.doctor()).aside[0]))
  fs.rmSync(to, { recursive: true })
  await workspace.redo()
  t.equal(repo.read('nested/n'), 'n\n', 'without it, the files still have backups')
})

t.test('a renamed nested repository gets its history back', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh(NEST)
  await assertUndone(t, repo, workspace, 'mv nested renamed')
  t.equal(repo.cd('nested').git('log', '--format=%s'), 'n')
})

t.test("a file that the outer repository tracks stays covered under 'git init'", async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('git init -q src; echo c > src/.git/info/exclude')
  await assertUndone(t, repo, workspace, 'echo z > src/c')
})

// Root may read and write anything, unless it gives that up.
const isRoot = process.geteuid!() === 0
const AS_USER = isRoot ? 'setpriv --bounding-set=-dac_override,-dac_read_search ' : ''
const skip = isRoot && process.platform !== 'linux' && 'permissions do not bind root'

t.test('read-only directories are restored, and stay read-only', { skip }, async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('chmod 555 src')
  const before = repo.picture()
  await workspace.snapshot()
  repo.sh(`chmod 755 src; rm src/c; git init -q src/clone; mkdir -p ro/in; touch ro/in/x
    chmod 555 src ro ro/in`)
  const after = repo.picture()
  repo.sh(`${AS_USER}git hyperion rollback`)
  t.strictSame(repo.picture(), before)
  repo.sh(`${AS_USER}git hyperion redo`)
  t.strictSame(repo.picture(), after)

  await workspace.snapshot()
  repo.sh(`chmod 755 ro; git init -q ro/clone; chmod 555 ro; ${AS_USER}git hyperion rollback`)
  t.strictSame(repo.picture(), after, 'even if a repository is all that leaves one')
})

t.test('the files of a nested SHA-256 repository are covered', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh(NEST.replace('init', 'init --object-format=sha256'))
  repo.sh("cd nested; echo '*.out' > .gitignore; echo kept > forced.out; git add -f forced.out")
  await assertUndone(t, repo, workspace, 'echo z | tee nested/n nested/forced.out')
})

t.test("a tracked file stays covered under 'git init' in an ignored directory", async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh('mkdir data; echo old > data/x; git add -f data/x; git init -q data')
  await assertUndone(t, repo, workspace, 'echo z > data/x')
})
