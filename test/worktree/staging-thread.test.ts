import fs from 'node:fs'
import { createRequire } from 'node:module'
import t from 'tap'
import { assertUndone, FILES, isStored, SDK, setUp, stateOf } from '../support/hyperion.js'

const looseFile = (repo, path: string) =>
  repo.path('.git/objects', repo.git('rev-parse', `HEAD:${path}`).replace(/^../, '$&/'))

/** Gives the first thread that is sent a job, once it has answered. */
const READY_THREAD = `new Promise((resolve) => {
  const { prototype } = require('node:worker_threads').Worker
  const { postMessage } = prototype
  prototype.postMessage = function (job) {
    prototype.postMessage = postMessage
    this.once('message', () => resolve(this)).postMessage(job)
  }
})`

/** A program that rolls back until the thread is ready, then runs `rest`. */
const withThread = (rest: string) => `
  const fs = require('node:fs')
  const workspace = new (require(${JSON.stringify(SDK)}).HyperionWorkspace)('.')
  const ready = ${READY_THREAD}
  workspace.snapshot().then(async () => {
    for (const text of ['one', 'two']) fs.writeFileSync('a', text), await workspace.rollback()
    const thread = await ready
    ${rest}
  })`

let thread
/** How many files the thread wrote in each job. */
const written: number[] = []

t.beforeEach(() => void (written.length = 0))

t.test('the second rollback starts the thread', async (t) => {
  const { repo, workspace } = setUp(t)
  const ready = new Function('require', `return ${READY_THREAD}`)(createRequire(import.meta.url))
  await workspace.snapshot()
  for (const a of ['one', 'two']) {
    repo.write({ a })
    await workspace.rollback()
    t.equal(repo.read('a'), 'a\n')
  }
  thread = await ready
  thread.on('message', (count) => written.push(count))
})

t.test('it writes the small committed files, of every kind, and only those', async (t) => {
  const { repo, workspace } = setUp(t, { ...FILES, empty: '', large: Buffer.alloc(2e6, 'x') })
  repo.sh(`ln -s a link; echo odd > $'\\xff'; chmod 750 a; git add -A; git commit -qm more`)
  repo.sh('git repack -qad; echo uncommitted > b')
  await assertUndone(t, repo, workspace, `rm -r src link $'\\xff'; echo x | tee a b empty large`)
  t.strictSame(written, [5, 5])
})

for (const [name, damage] of Object.entries({
  missing: (file) => fs.rmSync(file),
  corrupt: (file) => (fs.rmSync(file), fs.writeFileSync(file, 'not an object')),
})) {
  t.test(`a ${name} blob leaves the tree and the checkpoints as they were`, async (t) => {
    const { repo, workspace } = setUp(t)
    await workspace.snapshot()
    repo.write({ earlier: 'earlier' })
    await workspace.rollback()
    repo.sh('echo edited | tee a b src/c new')
    damage(looseFile(repo, 'b'))
    const [before, listed] = [repo.picture(), await workspace.list()]
    await t.rejects(workspace.rollback(), { code: 'backup_damaged', data: { paths: ['b'] } })
    t.strictSame(written, [1])
    t.strictSame(repo.picture(), before)
    t.strictSame(await workspace.list(), listed)
    t.notOk(isStored(repo, 'edited\n'))
    t.equal((await workspace.doctor()).leftovers, 0)
    await workspace.redo()
    t.equal(repo.read('earlier'), 'earlier', 'the rollback before can still be taken back')
    t.equal(repo.read('a'), 'edited\n')
    t.strictSame(workspace.warnings, [])
  })
}

t.test('a refused plan leaves nothing staged', async (t) => {
  const { repo, workspace } = setUp(t)
  await workspace.snapshot()
  repo.sh('echo edited > a; rm b; mkdir b; echo ignored > b/x.log')
  const before = stateOf(repo)
  await t.rejects(workspace.rollback(), { code: 'path_in_the_way' })
  t.equal(written[0], 2)
  t.strictSame(stateOf(repo), before)
  t.strictSame(fs.readdirSync(repo.path('.hyperion/rewrite')), [])
})

t.test('a write that fails in the thread is reported, and taken back', async (t) => {
  const { repo } = setUp(t, { ...FILES, big: Buffer.alloc(1e6, 'x') })
  const program = withThread(`
    process.on('SIGXFSZ', () => {})
    for (const name of ['a', 'big']) fs.writeFileSync(name, 'edited')
    await workspace.rollback().catch((error) => console.log(error.message))`)
  t.match(repo.ok('bash', ['-c', 'ulimit -f 900; exec node -e "$0"', program]), /^EFBIG/)
  t.equal(repo.run('git', ['hyperion', 'checkpoint']).stderr, '', 'nothing is left to finish')
  t.strictSame([repo.read('a'), repo.read('big')], ['edited', 'edited'])
})

const killedWaiting = withThread(`
  thread.postMessage = () => setImmediate(() => process.kill(process.pid, 'SIGKILL'))
  for (const name of ['b', 'new']) fs.writeFileSync(name, 'edited')
  await workspace.rollback()`)

t.test('killed while it waits for the thread, a rollback is finished later', async (t) => {
  const { repo } = setUp(t)
  const before = stateOf(repo)
  t.equal(repo.run('node', ['-e', killedWaiting]).status, null)
  t.equal(repo.read('b'), 'edited')
  t.match(repo.run('git', ['hyperion', 'checkpoint']).stderr, /interrupted, and is now finished/)
  t.strictSame(stateOf(repo), before)
  repo.hyperion('redo')
  t.strictSame([repo.read('b'), repo.read('new')], ['edited', 'edited'])
})

t.test('if its blob is missing too, the next command names the way out', async (t) => {
  const { repo } = setUp(t)
  fs.rmSync(looseFile(repo, 'b'))
  t.equal(repo.run('node', ['-e', killedWaiting]).status, null)
  t.match(repo.json('hyperion', 'checkpoint').error, {
    code: 'backup_damaged',
    message: /cannot be finished.*'b'/,
    next: /doctor --repair/,
  })
  repo.json('hyperion', 'doctor', '--repair')
  repo.hyperion('checkpoint')
  t.strictSame([repo.read('b'), repo.read('new')], ['edited', 'edited'])
})

t.test('a process lasts as long as the thread works, and no longer', async (t) => {
  const { repo } = setUp(t)
  const program = withThread(`
    fs.writeFileSync('a', 'edited')
    console.log((await workspace.rollback()).modified.join())`)
  t.equal(repo.ok('node', ['-e', program]), 'a')
})

t.test('rollbacks go on when the thread has died', async (t) => {
  const { repo, workspace } = setUp(t)
  thread.postMessage = () => void thread.terminate()
  await assertUndone(t, repo, workspace, 'echo edited | tee a b')
  t.equal(thread.threadId, -1)
})
