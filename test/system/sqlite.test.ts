import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { Database } from '../../src/system/sqlite.js'
import { Sandbox } from '../support/sandbox.js'

const SCHEMA = `CREATE TABLE notes (seq INTEGER PRIMARY KEY, text TEXT, bytes BLOB) STRICT;
  CREATE TRIGGER kept BEFORE DELETE ON notes BEGIN SELECT RAISE(ABORT, 'notes are kept'); END`
const INSERT = 'INSERT INTO notes (text, bytes) VALUES (?, ?)'

async function open(t, file = join(new Sandbox(t).dir, 'notes.db')) {
  const database = await Database.open(file, [SCHEMA])
  t.teardown(() => database.close())
  return database
}

t.test('values come back whole, in plain objects', async (t) => {
  const database = await open(t)
  const rows = [
    { text: 'before\0after é', bytes: Buffer.from('\0\xff', 'latin1') },
    { text: '\0', bytes: Buffer.alloc(0) },
    { text: '', bytes: null },
    { text: null, bytes: Buffer.from('a part of a pool').subarray(2, 6) },
  ]
  for (const { text, bytes } of rows) t.equal(database.run(INSERT, text, bytes), 1)
  t.strictSame(database.all('SELECT text, bytes FROM notes ORDER BY seq DESC'), rows.toReversed())
  t.strictSame(database.get('SELECT * FROM notes WHERE text = ?', rows[0].text), {
    seq: 1,
    ...rows[0],
  })
  t.equal(database.get('SELECT * FROM notes WHERE text = ?', 'before'), undefined)
  t.same(database.all('SELECT text FROM notes ORDER BY -seq LIMIT 2'), [
    { text: null },
    { text: '' },
  ])
})

t.test('named parameters may come with others, and none may be missing', async (t) => {
  const database = await open(t)
  const sql = `SELECT :a || ':b?' || :a AS "c?" -- it's :d`
  t.strictSame(database.get(sql, { a: 'x', other: {} }), { 'c?': 'x:b?x' })
  t.same(database.all('SELECT * FROM notes', { unused: 1 }), [])
  t.throws(() => database.get(sql, { other: 1 }), RangeError)
  t.throws(() => database.run(INSERT, 'one too few'), RangeError)
})

t.test('a trigger undoes the whole transaction', async (t) => {
  const database = await open(t)
  const both = () => [database.run(INSERT, 'new', null), database.run('DELETE FROM notes')]
  t.throws(() => database.transaction(both), {
    code: 'SQLITE_CONSTRAINT',
    message: 'notes are kept',
  })
  t.same(database.all('SELECT * FROM notes'), [])
})

t.test('a snapshot does not see a later commit', async (t) => {
  const reader = await open(t)
  const writer = await open(t, reader.file)
  const count = () => reader.all('SELECT * FROM notes').length
  t.same(
    reader.snapshot(() => [count(), writer.run(INSERT, 'new', null), count()]),
    [0, 1, 0],
  )
  t.equal(count(), 1)
})

t.test('a closed file is whole without its WAL', async (t) => {
  const database = await open(t)
  database.run(INSERT, 'kept', null)
  database.close()
  fs.copyFileSync(database.file, `${database.file}.copy`)
  const copy = await open(t, `${database.file}.copy`)
  t.same(copy.all('SELECT text FROM notes'), [{ text: 'kept' }])
})

t.test('a failure of the disk has its code and names the file', async (t) => {
  const database = await open(t)
  const failure = (code) => ({ code, message: /^cannot use '.*notes\.db/ })
  database.transaction(() => {
    for (let n = 0; n < 100; n++) database.run(INSERT, 'x'.repeat(1000), null)
  })
  for (const [pragma, code] of [
    ['max_page_count = 1', 'disk_full'],
    ['query_only = ON', 'no_access'],
  ]) {
    database.exec(`PRAGMA ${pragma}`)
    for (const method of ['run', 'get', 'all']) {
      t.throws(() => database[method](INSERT, null, Buffer.alloc(1e5)), failure(code), method)
    }
  }
  database.close()

  fs.writeFileSync(`${database.file}.torn`, fs.readFileSync(database.file).fill(7, 20 * 4096))
  const torn = await open(t, `${database.file}.torn`)
  t.throws(() => torn.all('SELECT * FROM notes'), failure('database_damaged'))
  fs.writeFileSync(`${database.file}.text`, 'no database '.repeat(100))
  await t.rejects(open(t, `${database.file}.text`), failure('database_damaged'))
})

t.test('a WAL that one large write has swollen shrinks at the next', async (t) => {
  const database = await open(t)
  for (const size of [20 * 2 ** 20, 1]) database.run(INSERT, '', Buffer.alloc(size))
  t.ok(fs.statSync(`${database.file}-wal`).size <= 5 * 2 ** 20)
})
