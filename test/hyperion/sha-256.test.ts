import { randomBytes } from 'node:crypto'
import t from '../support/tap.js'
import { assertUndone, FILES, open, stateOf } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'

function setUp(t, files: typeof FILES | null = FILES) {
  const repo = new Sandbox(t, { env: { GIT_DEFAULT_HASH: 'sha256' } }).repo(files ?? undefined)
  t.equal(repo.git('rev-parse', '--show-object-format'), 'sha256')
  return { repo, workspace: open(t, repo) }
}

t.test('every kind of change is rolled back and redone', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.git('config', 'hyperion.maxFileSize', '4m')
  repo.write({ '.env': 'secret', large: randomBytes(3 * 2 ** 20), huge: Buffer.alloc(5 * 2 ** 20) })
  repo.sh(`ln -s a link; for n in {1..80}; do echo $n > src/$n; done
    git init -q --object-format=sha1 lib; echo x > lib/x; git -C lib add x`)
  const script =
    'echo z | tee -a a .env large lib/x new src/{1..70}; rm b; ln -sf b link; git add a b'
  await assertUndone(t, repo, workspace, script)
  t.match(repo.hyperion('status'), { created: { length: 0 }, modified: { length: 0 } })
  repo.hyperion('gc')
  t.same(repo.hyperion('doctor').problems, [])
})

t.test('committed files are not copied', async (t) => {
  const { workspace } = setUp(t)
  await workspace.snapshot()
  t.equal((await workspace.list())[0].filesChanged, 0)
})

t.test('staged blobs come back after Git has pruned them', async (t) => {
  const { repo, workspace } = setUp(t)
  repo.write({ a: 'staged', large: randomBytes(2 * 2 ** 20) })
  repo.sh('git add a large; echo later | tee a large new; git add -N new')
  const before = stateOf(repo)
  await workspace.snapshot()
  repo.sh('git reset -q --hard; git gc -q --prune=now')
  await workspace.rollback()
  t.strictSame(stateOf(repo), before)
  t.same([repo.git('show', ':a'), repo.git('cat-file', '-s', ':large')], ['staged', '2097152'])
})

t.test('Git applies a patch, binary files included', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.write({ a: 'edited\n', binary: Buffer.from([0, 1, 2]) }).sh('rm b')
  const after = repo.picture()
  const patch = await workspace.exportPatch(undefined, { binary: true })
  await workspace.rollback()
  repo.ok('git', ['apply'], patch)
  t.strictSame(repo.picture(), after)
})

t.test('a path is rolled back to before the first commit', async (t) => {
  const { repo, workspace } = setUp(t, null)
  repo.write({ a: 'a', b: 'b' })
  await workspace.snapshot()
  repo.sh('git add a; git commit -qm first; echo edited > b')
  await workspace.rollback(undefined, { paths: ['b'] })
  t.equal(repo.read('b'), 'b')
})

t.test('a repository that is made anew in the other format is hashed anew', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('rm -rf .git; git init -q --object-format=sha1; git add -A; git commit -qm again')
  await workspace.snapshot()
  t.equal((await workspace.list())[0].filesChanged, 0)
})
