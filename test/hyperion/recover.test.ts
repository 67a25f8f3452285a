import t from '../support/tap.js'
import { blobId } from '../../src/git/repository/object-format.js'
import { open, setUp, sql, stateOf } from '../support/hyperion.js'
import type { Place } from '../support/sandbox.js'

const shell = (script: string) => (repo: Place) => repo.sh(script)
const NOTE = `oid = '${blobId(Buffer.from('note'))}'`
const RULES = `bytes IS NOT NULL AND NOT ${NOTE}`
const statement = (text: string) => (repo: Place) => sql(repo, text)

const DAMAGE: [reason: string, named: RegExp, damage: (repo: Place, id: string) => unknown][] = [
  ['manifest_missing', /manifest of/, statement('UPDATE checkpoints SET manifest = NULL')],
  ['manifest_damaged', /manifest of/, statement("UPDATE checkpoints SET manifest = x'6e6f00'")],
  ['base_damaged', /store\.db/, statement("UPDATE bases SET record = x'6e6f00'")],
  ['manifest_missing', /store\.db/, statement(`DELETE FROM contents WHERE ${RULES}`)],
  ['base_missing', /\.layer/, shell('rm .git/hyperion/bases/*.layer')],
  ['base_damaged', /\.layer/, shell('echo x >> .git/hyperion/bases/*.layer')],
  ['base_missing', /\.index/, shell('rm .git/hyperion/bases/*.index')],
  ['base_damaged', /\.index/, shell('echo x > .git/hyperion/bases/*.index')],
  ['backup_missing', /'note'/, statement(`DELETE FROM contents WHERE ${NOTE}`)],
  ['backup_damaged', /'note'/, statement(`UPDATE contents SET bytes = x'6e6f' WHERE ${NOTE}`)],
  ['backup_missing', /'large'/, statement('DELETE FROM contents WHERE bytes IS NULL')],
  ['backup_damaged', /'large'/, statement('DELETE FROM pieces WHERE id = 1')],
  ['backup_missing', /'b'/, shell('rm -f .git/objects/$(git rev-parse HEAD:b | sed "s|..|&/|")')],
  ['not_recorded', /store\.db/, statement('DELETE FROM checkpoints')],
]

for (const [reason, named, damage] of DAMAGE) {
  t.test(`${reason}, of ${named.source}: it is named, and no file is touched`, async (t) => {
    const { repo, workspace } = setUp(t)
    repo.write({ note: 'note', large: Buffer.alloc(1_100_000, 'x') })
    const id = await workspace.snapshot()
    await workspace.dispose()
    repo.sh('rm note large; echo z | tee a b new; git add new')
    damage(repo, id)
    const before = stateOf(repo)
    const { status, error } = repo.json('hyperion', 'rollback', id)
    t.not(status, 0)
    t.match(error.message, named)
    t.strictSame(stateOf(repo), before)

    const cold = open(t, repo)
    await t.rejects(cold.rehydrateAttempt(id), { code: reason, message: named })
    t.hasStrict(await cold.recoverAttempts(), [{ checkpointId: id, canRehydrate: false, reason }])
    const fresh = await cold.snapshot()
    t.equal(await cold.rehydrateAttempt(fresh), fresh, 'the next checkpoint is whole')
  })
}

t.test('whole checkpoints come first, newest first, and damage hides none', async (t) => {
  const { repo, workspace } = setUp(t)
  const ids = [0, 1, 2, 3].map(() => repo.hyperion('checkpoint').checkpointId)
  await workspace.promote(ids[1])
  sql(repo, 'UPDATE checkpoints SET manifest = NULL WHERE id = ?', ids[3])
  t.strictSame(
    (await workspace.recoverAttempts()).map((each) => [each.checkpointId, each.reason]),
    [
      [ids[2], null],
      [ids[0], null],
      [ids[3], 'manifest_missing'],
      [ids[1], 'promoted'],
    ],
  )
  await t.rejects(workspace.rollback(), { code: 'manifest_missing' }, 'no older one stands in')
  t.equal(await workspace.rehydrateAttempt(ids[0]), ids[0])
})

t.test('doctor finds and mends a pin and a backup', async (t) => {
  const { repo } = setUp(t)
  const id = repo.write({ note: 'note' }).hyperion('checkpoint').checkpointId
  t.match(
    repo.git('hyperion', 'doctor'),
    /1 checkpoint, all whole\nchange source: \w+\nbackend: .+\ndisk use: \d/,
  )
  repo.sh(`git update-ref -d refs/hyperion/main/$(git rev-parse HEAD)`)
  sql(repo, `DELETE FROM contents WHERE ${NOTE}`)
  const { status, data } = repo.json('hyperion', 'doctor')
  t.same([status, data.problems.map(({ code }) => code)], [1, ['pin_missing', 'backup_missing']])
  t.equal(repo.hyperion('doctor', '--repair').repaired.length, 2)
  repo.sh(`rm note; git hyperion rollback ${id}`)
  t.equal(repo.read('note'), 'note')
})

t.test('the checkpoints of a moved tree are refused until doctor adopts them', async (t) => {
  const { repo } = setUp(t)
  repo.sh('git hyperion checkpoint; rm a; mv ../repo ../moved')
  const moved = repo.cd('../moved')
  t.equal(moved.json('hyperion', 'rollback').error.code, 'workspace_moved')
  moved.sh('git hyperion doctor --repair; git hyperion rollback')
  t.ok(moved.exists('a'))
})

for (const [code, script] of [
  ['store_missing', 'rm .git/hyperion/store.db'],
  ['database_damaged', 'yes | head -c 9000 > .git/hyperion/store.db'],
]) {
  t.test(`${code} is said aloud, and repair starts a new store`, async (t) => {
    const { repo, workspace } = setUp(t)
    repo.sh(`git hyperion checkpoint; ${script}`)
    await t.rejects(workspace.snapshot(), { code, message: /store\.db/ })
    t.match(await workspace.doctor(), { healthy: false, problems: [{ code }] })
    t.match(await workspace.doctor({ repair: true }), { healthy: true, aside: [/store-/] })
    t.ok(await workspace.snapshot())
  })
}

function interruptedRollback(t) {
  const { repo, workspace } = setUp(t)
  const before = stateOf(repo)
  repo.sh('git hyperion checkpoint; echo z | tee a b src/c new; git add -A')
  const after = stateOf(repo)
  const { status, stdout } = repo
    .withEnv({
      NODE_OPTIONS: `--require "${import.meta.dirname}/../support/kill-at-rename.cjs"`,
      KILL_AFTER_RENAME: repo.path('a'),
    })
    .run('git-hyperion', ['rollback'])
  t.same([status, stdout, repo.read('a'), repo.read('b')], [null, '', 'a\n', 'z\n'])
  return { repo, workspace, before, after }
}

t.test('a killed rollback is reported by inspection, and finished by a writer', async (t) => {
  const { repo, workspace, before, after } = interruptedRollback(t)
  await workspace.status()
  t.equal(repo.read('b'), 'z\n')
  await workspace.snapshot()
  t.match(workspace.warnings, [/was interrupted/, /is now finished$/])
  t.strictSame(stateOf(repo), before)
  await workspace.redo()
  t.strictSame(stateOf(repo), after)
})

t.test('finishing a rollback leaves a file that was edited since', async (t) => {
  const { repo, workspace } = interruptedRollback(t)
  repo.write({ b: 'mine' })
  await workspace.gc()
  t.same([repo.read('b'), repo.read('src/c')], ['mine', 'c\n'])
  t.match(workspace.warnings, [/but for 'b'/])
})

t.test(
  'a killed rollback is not finished under another HEAD, and doctor gives it up',
  async (t) => {
    const { repo, workspace } = interruptedRollback(t)
    repo.commit()
    await t.rejects(workspace.snapshot(), { code: 'head_moved' })
    t.match(await workspace.doctor({ repair: true }), { healthy: true, repaired: [/gave up/] })
    t.equal(stateOf(repo).status, '')
  },
)
