import fs from 'node:fs'
import t from '../support/tap.js'
import { journalOf, open, SDK, sdk, setUp, stateOf } from '../support/hyperion.js'

t.test('a checkpoint is named by id, start of id, label or @N, within a session', async (t) => {
  const { repo, workspace } = setUp(t)
  const first = await workspace.snapshot({ label: 'same', session: 's1', agent: 'codex' })
  const second = await workspace.snapshot({ label: 'same', session: 's2' })
  repo.write({ a: 'edited' })
  await workspace.rollback()
  const named = async (id?: string, session?: string) =>
    (await workspace.status(id, { session })).checkpointId
  for (const id of [undefined, '@0', 'same']) t.equal(await named(id), second)
  for (const id of [first, first.slice(0, 12), first.slice(5, 12), '@1'])
    t.equal(await named(id), first)
  t.same([await named(undefined, 's1'), await named('same', 's1')], [first, first])
  for (const id of ['@2', '', '../x', 'ckpt_', first[5]])
    await t.rejects(named(id), { code: 'unknown_checkpoint' }, `'${id}'`)
  t.match(
    repo.git('hyperion', 'list').split('\n').at(-1),
    new RegExp(`^${first}  @1  [-\\d]+ [:\\d]+  checkpoint +codex s1  0 files, .+B +same$`),
  )
})

t.test('checkpoints form a tree that can be walked in any order', async (t) => {
  const { repo, workspace } = setUp(t)
  const states = new Map()
  const grow = async (parent: string | null, text: string) => {
    if (parent) await workspace.rollback(parent)
    const id = await workspace.snapshot({ label: repo.write({ [text]: text, a: text }).read('a') })
    t.equal(journalOf(repo, id).parent, parent)
    states.set(id, stateOf(repo))
    return id
  }
  const root = await grow(null, 'root')
  const [left, right] = [await grow(root, 'left'), await grow(root, 'right')]
  const leaf = await grow(left, 'leaf')
  await workspace.discard(left)
  for (const id of [right, leaf, root, leaf]) {
    await workspace.rollback(id)
    t.strictSame(stateOf(repo), states.get(id))
  }
})

t.test('runAttempt keeps a success, and rolls back a throw', async (t) => {
  const { repo, workspace } = setUp(t)
  t.equal(await workspace.runAttempt(() => repo.write({ a: 'kept' }) && 42), 42)
  t.match(await workspace.list(), [{ status: 'promoted' }])
  const failure = new Error('no good')
  const failing = (script: string) =>
    workspace
      .runAttempt(async () => {
        repo.sh(script)
        throw failure
      })
      .catch((error) => error)
  t.equal(await failing('echo lost > a'), failure)
  t.equal(repo.read('a'), 'kept')
  const refused = await failing('git commit -qam moved')
  t.same([refused.code, refused.cause === failure], ['head_moved', true])
})

t.test("errors are typed, and carry the command line's code", async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.commit()
  const error = await workspace.rollback().catch((caught) => caught)
  t.type(error, sdk.RefusedError)
  const { code, message, next } = error
  t.strictSame({ code, message, next }, repo.json('hyperion', 'rollback').error)
  repo.sh('rm .git/info/exclude; ln -s exclude .git/info/exclude')
  await t.rejects(workspace.snapshot(), sdk.CommandError, 'even a failure of the system')
  t.throws(() => new sdk.HyperionWorkspace({} as never), sdk.UsageError)
})

t.test('checkpoints outlive dispose, and a disposed workspace refuses', async (t) => {
  const { repo, workspace } = setUp(t)
  const id = await workspace.snapshot()
  await workspace[Symbol.asyncDispose]()
  await t.rejects(workspace.snapshot(), { code: 'disposed' })
  repo.write({ new: '' })
  t.same((await open(t, repo.cd('src')).rollback(id)).created, ['new'])
})

t.test('calls made at once take turns', async (t) => {
  const { workspace } = setUp(t)
  const ids = await Promise.all([1, 2, 3, 4].map(() => workspace.snapshot()))
  t.equal(new Set(ids).size, 4)
  t.hasStrict(await workspace.doctor(), { healthy: true, checkpoints: 4 })
})

t.test('an open workspace lets the process end, and leaves node:fs as it was', async (t) => {
  const { repo } = setUp(t)
  const script = `const fs = require('node:fs'), before = { ...fs }
    const workspace = new (require(${JSON.stringify(SDK)}).HyperionWorkspace)('.')
    workspace.snapshot().then(async () => {
      fs.rmSync('a')
      await workspace.rollback()
      console.log(Object.keys(before).filter((name) => fs[name] !== before[name]))
    })`
  t.equal(repo.ok('node', ['-e', script]), '[]')
  t.ok(fs.existsSync(repo.path('a')))
})

t.test('work goes on after the store has been deleted', async (t) => {
  const { repo, workspace } = setUp(t)
  const id = await workspace.snapshot()
  repo.sh('rm -r .git/hyperion .hyperion; echo note > note')
  await t.rejects(workspace.rollback(id), { code: 'unknown_checkpoint' })
  await workspace.snapshot()
  repo.sh('rm note a')
  t.same((await workspace.rollback()).deleted, ['a', 'note'])
})

t.test('doctor names the backend, with or without a store', async (t) => {
  const repo = setUp(t).repo.withEnv({ HOP_BACKEND: 'git' })
  const workspace = open(t, repo)
  const backend = { name: 'git', reason: 'HOP_BACKEND is git' }
  t.same((await workspace.doctor()).backend, backend)
  await workspace.snapshot()
  t.same((await workspace.doctor()).backend, backend)
})

t.test('dispose closes the store of a tree that core.worktree names', async (t) => {
  const { repo } = setUp(t)
  repo.git('config', 'core.worktree', repo.path('src'))
  const workspace = open(t, repo.cd('src'))
  await workspace.snapshot()
  t.ok(repo.read('.git/hyperion/store.db-wal'))
  await workspace.dispose()
  t.equal(repo.sh('find .git/hyperion -name store.db-wal -size +0'), '')
})
