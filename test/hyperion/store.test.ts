import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import t from '../support/tap.js'
import { FILES, isStored, journalOf, open, setUp, sql } from '../support/hyperion.js'

const LARGE = Buffer.alloc(1_500_000, 'large ')
const idsOf = async (workspace) => (await workspace.list()).map((each) => each.checkpointId)
const age = (repo, id: string, days: number) =>
  sql(
    repo,
    'UPDATE checkpoints SET createdAt = ? WHERE id = ?',
    new Date(Date.now() - days * 86_400_000).toISOString(),
    id,
  )

t.test('the journal is on disk with its fields, and holds no contents', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ note: 'private words' })
  const id = await workspace.snapshot()
  t.match(id, /^ckpt_[0-9a-f]{12}$/)
  t.hasStrict(journalOf(repo, id), {
    checkpointId: id,
    strategy: 'pure-manifest',
    gitHead: repo.git('rev-parse', 'HEAD'),
    ignoredPatterns: ['**/node_modules/**'],
    baseline: { files: 5, gitTracked: 4 },
    dirty: { created: 0, modified: 0, deleted: 0 },
    status: 'active',
    workspaceRoot: repo.root,
    version: 1,
  })
  t.match(journalOf(repo, id).createdAt, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/)
  repo.sh('touch x y; echo z > a')
  await workspace.reconcile(id)
  t.same(journalOf(repo, id).dirty, { created: 2, modified: 1, deleted: 0 })
  t.notMatch(JSON.stringify(journalOf(repo, id)), 'private words')
  t.equal(fs.statSync(repo.path('.hyperion')).mode & 0o777, 0o700)

  const unborn = setUp(t, null)
  t.equal(journalOf(unborn.repo, await unborn.workspace.snapshot()).gitHead, null)
})

t.test('committed content is pinned, and all else is copied, never into Git', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ a: 'edited', note: 'note', '.env': 'secret' })
  const git = () => repo.sh('git cat-file --batch-all-objects --batch-check; git branch -v')
  const before = git()
  await workspace.snapshot()
  await workspace.snapshot()
  t.same(
    ['edited', 'note', 'secret', FILES.b].map((content) => isStored(repo, content)),
    [true, true, true, false],
  )
  t.equal(git(), before)
  const head = repo.git('rev-parse', 'HEAD')
  t.equal(repo.git('for-each-ref', 'refs/hyperion'), `${head} commit\trefs/hyperion/main/${head}`)
})

t.test("a checkpoint's size follows what changed since the one before", async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`many/${n}`, `${n}`])))
  await workspace.snapshot()
  repo.write({ a: 'edited' })
  await workspace.snapshot()
  const [second, first] = await workspace.list()
  t.same([first.filesChanged, second.filesChanged], [300, 1])
  t.ok(second.size < 1000)
})

t.test('a large file is stored once, and gc clears what killed checkpoints leave', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ large: LARGE, copy: LARGE })
  await workspace.snapshot()
  const pieces = sql(repo, 'SELECT id FROM content_pieces JOIN pieces ON id = piece')
  t.ok(pieces.length > 1)
  const killed = repo.withEnv({
    NODE_OPTIONS: `--require "${import.meta.dirname}/../support/kill-at-rename.cjs"`,
    KILL_BEFORE_RENAME: repo.path('.git/hyperion/created'),
  })
  repo.sh('rm .git/hyperion/created; mkdir .hyperion/checkpoints/ckpt_stray')
  for (let round = 0; round < 2; round++)
    t.equal(killed.run('git-hyperion', ['checkpoint']).status, null)
  for (let round = 0; round < 2; round++) await workspace.snapshot()
  t.ok((await workspace.doctor()).leftovers > 0)
  await workspace.gc()
  t.hasStrict(await workspace.doctor(), { healthy: true, leftovers: 0, checkpoints: 3 })
  t.same(sql(repo, 'SELECT id FROM content_pieces JOIN pieces ON id = piece'), pieces)
})

t.test('promotion frees what only that checkpoint needed, and leaves a record', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ large: LARGE, own: 'own', shared: 'shared' })
  const id = await workspace.snapshot()
  repo.sh('rm large own; git add shared')
  const later = await workspace.snapshot()
  const [files, index] = [repo.picture(), repo.read('.git/index')]
  t.equal(await workspace.promote(id), undefined)
  t.strictSame([repo.picture(), repo.read('.git/index')], [files, index])
  t.same([isStored(repo, 'own'), sql(repo, 'SELECT id FROM pieces')], [false, []])
  t.equal(journalOf(repo, id).status, 'promoted')
  t.match(await workspace.list(), [{ status: 'active' }, { status: 'promoted' }])
  for (const method of ['rollback', 'exportPatch', 'rehydrateAttempt', 'promote'])
    await t.rejects(workspace[method](id), { code: 'promoted', exitCode: 23 }, method)
  repo.sh('rm shared')
  await workspace.rollback(later)
  t.equal(repo.read('shared'), 'shared')
})

t.test('discard forgets a checkpoint, and gc then its pin', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ note: 'note' })
  const id = await workspace.snapshot()
  repo.hyperion('discard', id)
  await t.rejects(workspace.rollback(id), { code: 'unknown_checkpoint' })
  t.same([isStored(repo, 'note'), repo.read('note')], [false, 'note'])
  await workspace.gc()
  t.equal(repo.git('for-each-ref', 'refs/hyperion'), '')
})

t.test('gc keeps the pins of a worktree that Git does not list, until it is gone', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.sh(`git worktree add -q --detach ../w; mv .git/worktrees .git/hop-worktrees
    echo "gitdir: $PWD/.git/hop-worktrees/w" > ../w/.git`)
  await open(t, repo.cd('../w')).snapshot()
  await workspace.snapshot()
  const pins = () => repo.git('for-each-ref', 'refs/hyperion/worktrees')
  await workspace.gc()
  t.match(pins(), 'refs/hyperion/worktrees/w/')
  repo.sh('rm -r .git/hop-worktrees/w')
  await workspace.gc()
  t.equal(pins(), '')
})

t.test('a backup that a refused rollback saved stays for whoever needs it later', async (t) => {
  const { repo, workspace } = setUp(t)
  const first = await workspace.snapshot()
  repo.sh('echo precious > new; git add new; rm a; mkdir a; touch a/x.log')
  await t.rejects(workspace.rollback(first), { code: 'path_in_the_way' })
  await workspace.discard(first)
  await workspace.snapshot()
  await workspace.promote(await workspace.snapshot())
  t.ok(isStored(repo, 'precious\n'))
})

t.test('automatic checkpoints and records expire; one asked for never does', async (t) => {
  const { repo, workspace } = setUp(t)
  const [asked, promoted] = [await workspace.snapshot(), await workspace.snapshot()]
  await workspace.promote(promoted)
  const saved: string[] = []
  for (const days of [31, 29, 2, 0.5]) {
    repo.write({ a: `${days}`, noise: randomBytes(100_000) })
    saved.push((await workspace.rollback(asked)).savedAs!)
    age(repo, saved.at(-1)!, days)
  }
  for (const id of [asked, promoted]) age(repo, id, 400)
  t.same((await workspace.gc()).expired, [promoted, saved[0]])
  repo.git('config', 'hyperion.maxStoreSize', '390k')
  t.same((await workspace.gc()).expired, [saved[1]], 'above the limit, the oldest goes')
  repo.git('config', 'hyperion.maxStoreSize', '0')
  fs.rmSync(repo.path('.git/hyperion/expired'))
  const newest = await workspace.snapshot()
  t.same(await idsOf(workspace), [newest, saved[3], asked], 'a checkpoint expires them too')
  await workspace.redo()
  t.equal(repo.read('a').trim(), '0.5')
})

for (const [hotBuffer, onDisk, inMemory] of [
  [undefined, true, true],
  ['write-through', true, true],
  ['off', true, false],
  ['memory-only', false, true],
]) {
  t.test(`the Hot Dirty Buffer, when it is ${hotBuffer ?? 'not set'}`, async (t) => {
    const { repo, workspace } = setUp(t, FILES, { hotBuffer })
    repo.write({ note: 'note' })
    const id = await workspace.snapshot()
    t.equal(isStored(repo, 'note'), onDisk)
    t.match(await open(t, repo).recoverAttempts(), [{ reason: onDisk ? null : 'memory_only' }])
    sql(repo, 'DELETE FROM contents WHERE oid = ?', repo.git('hash-object', 'note'))
    repo.write({ note: 'edited' })
    await workspace.rollback(id).catch((error) => t.equal(error.code, 'backup_damaged'))
    t.equal(repo.read('note'), inMemory ? 'note' : 'edited')
  })
}

t.test('what does not fit in a memory-only buffer goes to disk', async (t) => {
  const hotBuffer = { mode: 'memory-only', maxFileSize: 4, maxTotalSize: 6, maxFiles: 2 }
  const { repo, workspace } = setUp(t, FILES, { hotBuffer })
  const files = { n1: 'large', n2: 'fits', n3: 'sum', n4: 'x', n5: 'y' }
  const before = repo.write(files).picture()
  await workspace.snapshot()
  t.same(
    Object.values(files).filter((content) => !isStored(repo, content)),
    ['fits', 'x'],
  )
  repo.sh('rm n?')
  await workspace.rollback()
  t.strictSame(repo.picture(), before)
  const { checkpointId } = repo.hyperion('checkpoint')
  t.ok(repo.hyperion('rehydrate', checkpointId), 'another process inherits no memory')
  t.throws(() => open(t, repo, { hotBuffer: 'sometimes' }), { code: 'bad_setting' })
})

t.test('checkpoints taken at once are all valid, though one is killed', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ note: 'note' })
  const killed = repo.withEnv({
    NODE_OPTIONS: `--require "${import.meta.dirname}/../support/kill-at-rename.cjs"`,
    KILL_BEFORE_RENAME: repo.path('.git/hyperion/created'),
  })
  t.equal(killed.run('git-hyperion', ['checkpoint']).status, null)
  const ran = await Promise.all(
    [1, 2, 3, 4].map(() => repo.start('git-hyperion', ['snapshot']).done),
  )
  t.same((await idsOf(workspace)).sort(), ran.map(({ stdout }) => stdout.trim()).sort())
  t.hasStrict(await workspace.doctor(), { healthy: true, checkpoints: 4 })
})
