// Files that a process is writing while they are saved or restored.
import { once } from 'node:events'
import fs from 'node:fs'
import t from '../support/tap.js'
import { query } from '../support/database.js'
import { setUp } from '../support/hyperion.js'
import { packageRoot, type Place } from '../support/sandbox.js'
import { runs } from '../support/random-edits.js'

const skip = process.platform !== 'linux' && 'only Linux says who is writing a file'

const END_WITH_PARENT = `process.stdin.on('end', process.exit).resume()`

/** Starts a script that prints a line once it is at work. Returns its id, and a way to end it. */
async function startWriter(t, repo: Place, script: string) {
  const { child, done } = repo.start(process.execPath, ['-e', `${END_WITH_PARENT}; ${script}`])
  const stop = () => (child.kill('SIGKILL'), done)
  t.teardown(stop)
  const first = await Promise.race([once(child.stdout, 'data'), done])
  if ('stderr' in first) throw new Error(first.stderr)
  return { pid: child.pid, stop }
}

const OPEN_DATABASE = `
  const db = new (require('${packageRoot}/node_modules/@photostructure/sqlite').DatabaseSync)('app.db')
  db.exec('PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS t (k, v); CREATE INDEX IF NOT EXISTS i ON t (k)')
  const insert = () => db.exec('INSERT INTO t VALUES (random(), randomblob(500))')`

const WRITERS = {
  'a log that grows': `fs.appendFileSync('busy', 'x\\n')`,
  'a file that is rewritten': `fs.writeFileSync('busy', 'x'.repeat(Math.random() * 1e5))`,
  'a file that comes and goes': `fs.writeFileSync('busy', 'x' + Math.random()); fs.rmSync('busy')`,
}

for (const [name, write] of Object.entries(WRITERS)) {
  t.test(`${name} blocks no checkpoint or rollback`, async (t) => {
    const { repo, workspace } = setUp(t)
    await startWriter(
      t,
      repo,
      `console.log(); setInterval(() => { for (let n = 0; n < 5; n++) { ${write} } })`,
    )
    for (let round = 0; round < runs(5).numRuns; round++) {
      const id = await workspace.snapshot()
      repo.write({ a: 'bad' })
      const { left = [] } = await workspace.rollback(id)
      t.equal(repo.read('a'), 'a\n')
      t.same(
        left.filter(({ path, reason }) => path !== 'busy' || reason !== 'changing'),
        [],
      )
    }
  })
}

t.test(
  'a log that is still open is no later edit, and its writer is named',
  { skip },
  async (t) => {
    const { repo, workspace } = setUp(t)
    const start = await workspace.snapshot()
    repo.write({ a: 'bad' })
    const script = `fs.writeSync(fs.openSync('out', 'a'), 'up\\n'); console.log()`
    const { pid } = await startWriter(t, repo, script)
    const until = await workspace.snapshot()
    fs.appendFileSync(repo.path('out'), 'later\n')
    t.match(await workspace.rollback(start, { until }), {
      modified: ['a'],
      left: [{ path: 'out', reason: 'changing' }],
      stillWritten: ['out'],
    })
    t.match(workspace.warnings.at(-1), `process ${pid} (`)
    t.equal(repo.read('out'), 'up\nlater\n')

    t.match(await workspace.rollback(start), { created: ['out'], stillWritten: ['out'] })
  },
)

for (const mode of ['WAL', 'DELETE']) {
  t.test(`a busy database in ${mode} mode is sound, or named as torn`, async (t) => {
    const { repo, workspace } = setUp(t)
    const { stop } = await startWriter(
      t,
      repo,
      `${OPEN_DATABASE}; db.exec('PRAGMA journal_mode = ${mode}; PRAGMA wal_autocheckpoint = 200')
      for (let n = 0; n < 500; n++) insert(); console.log(); setInterval(insert, 1)`,
    )
    const saved: { id: string; isNamed: boolean }[] = []
    while (saved.length < runs(8).numRuns) {
      const id = await workspace.snapshot()
      saved.push({ id, isNamed: /'app\.db'.* torn/.test(workspace.warnings.splice(0).join()) })
    }
    await stop()
    t.comment(`${saved.filter(({ isNamed }) => isNamed).length} of ${saved.length} were named`)
    for (const { id, isNamed } of saved) {
      repo.sh('rm -f app.db*')
      const { torn = [] } = await workspace.rollback(id)
      t.equal(torn.includes('app.db'), isNamed, 'it is named both times or never')
      if (!isNamed)
        t.match(query(repo.path('app.db'), 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }])
    }
  })
}

t.test("a database's files are restored together or not at all", { skip }, async (t) => {
  const { repo, workspace } = setUp(t)
  const addRow = () =>
    startWriter(
      t,
      repo,
      `${OPEN_DATABASE}; db.exec('PRAGMA journal_mode = WAL'); insert(); console.log(); setInterval(() => db, 1e6)`,
    )
  const first = await addRow()
  const id = await workspace.snapshot()
  t.same(workspace.warnings, [], 'one that is open but at rest is not torn')
  const before = repo.picture()
  await first.stop()

  const second = await addRow()
  repo.write({ a: 'bad' })
  const restored = await workspace.rollback(id)
  t.same(restored.modified, ['a'])
  t.match(restored.left!.at(-1), { path: 'app.db-wal', reason: 'in_use' })
  await second.stop()
  await workspace.rollback(id, { paths: ['app.db-shm'] })
  t.strictSame(repo.picture(), before, 'naming one file restores them all')

  const third = await addRow()
  t.match((await workspace.redo()).left!.at(-1), { reason: 'in_use' })
  await third.stop()
  await workspace.redo()
  t.equal(repo.picture().a, before.a, 'a redo that left it is tried again')

  repo.write({ '.git/info/exclude': '*.db\n' })
  const partial = await workspace.snapshot()
  await (await addRow()).stop()
  t.match((await workspace.rollback(partial)).left!.at(-1), { reason: 'partly_saved' })

  repo.sh(': > .git/info/exclude; git config hyperion.maxFileSize 1k')
  const tooLarge = await workspace.snapshot()
  repo.sh('git config --unset hyperion.maxFileSize; : > app.db-journal')
  t.same((await workspace.rollback(tooLarge)).left, [
    { path: 'app.db-journal', reason: 'partly_saved' },
  ])
})
