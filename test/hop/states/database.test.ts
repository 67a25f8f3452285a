import t from '../../support/tap.js'
import { openDatabase, query } from '../../support/database.js'
import { assertRefused, landed, setUp } from '../../support/landing.js'

t.test('raw SQL can neither forge an accepted state nor change the record', async (t) => {
  const { repo } = setUp(t)
  const { id } = landed(repo, 'echo x > b')
  const database = openDatabase(repo.path('.git/hop/hop.db'))
  t.teardown(() => void database.close())
  const TABLES = ['states', 'proofs', 'edges', 'audit']
  const dump = () => TABLES.map((table) => database.prepare(`SELECT * FROM ${table}`).all())
  const before = dump()
  const copy = (
    seq,
    newId,
    origin,
    kind = 'kind',
  ) => `INTO states SELECT ${seq}, ${newId}, ${kind}, tree,
    commit_id, base_id, task_id, attempt_id, agent, 'forged', branch, ${origin}, created_at, digest
    FROM states WHERE id = '${id}'`

  for (const table of TABLES) {
    const [{ name }] = database.pragma(`table_info(${table})`)
    for (const sql of [
      `DELETE FROM ${table}`,
      `UPDATE ${table} SET ${name} = ${name}`,
      `INSERT OR REPLACE INTO ${table} SELECT * FROM ${table}`,
    ]) {
      t.throws(() => database.exec(sql), /cannot be changed|needs a proof/, sql)
    }
  }
  for (const [sql, refusal] of [
    [`INSERT ${copy('NULL', "'A_new'", 'origin')}`, /needs a proof/],
    [`INSERT ${copy('NULL', "'A_new'", "'initial'")}`, /needs a proof/],
    [`INSERT ${copy('NULL', "'A_new'", 'NULL', "'prompt'")}`, /CHECK/],
    [`REPLACE ${copy('NULL', 'id', 'origin')}`, /cannot be changed/],
    [`REPLACE ${copy('seq', "'P_new'", 'NULL', "'prompt'")}`, /cannot be changed/],
    [`INSERT INTO edges VALUES ('${id}', 'undoes', '${id}')`, /cannot be changed/],
    ["UPDATE lineages SET head_id = (SELECT id FROM states WHERE kind = 'proposal')", /accepted/],
  ]) {
    t.throws(() => database.exec(sql), refusal, sql)
  }
  t.same(dump(), before)
  t.equal(database.pragma('journal_mode', { simple: true }), 'wal')
})

t.test('a database of a later format is refused', async (t) => {
  const { repo } = setUp(t)
  repo.hop('init')
  query(repo.path('.git/hop/hop.db'), 'PRAGMA user_version = 99')
  assertRefused(t, repo.json('hop', 'status'), 'format_too_new', 1)
})
