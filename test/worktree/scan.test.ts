// The scan of a tree that is large enough for threads, and the ledger that spares it work.
import fs from 'node:fs'
import t from '../support/tap.js'
import { STAT_NUMBERS, statInto } from '../../src/system/statx.js'
import { open, SDK, UNCHANGED } from '../support/hyperion.js'
import { Sandbox } from '../support/sandbox.js'

const skip = process.platform !== 'linux' && 'only Linux has statx'

function manyFiles(directories: number, each: number) {
  const paths = Array.from({ length: directories * each }, (_, n) => `d${n % directories}/f${n}`)
  return Object.fromEntries(paths.map((path) => [path, 'old']))
}

t.test('statInto gives the very numbers that lstat does', { skip }, async (t) => {
  const repo = new Sandbox(t).repo()
  repo.sh('echo text >a; ln -s a link; truncate -s 5G large; touch -d 2040-01-01T01:02:03.456789 a')
  const numbers = new Float64Array(2 * STAT_NUMBERS)
  for (const name of ['a', 'link', 'large']) {
    const { ino, size, mtimeMs, ctimeMs } = fs.lstatSync(repo.path(name))
    statInto(repo.path(name), numbers, STAT_NUMBERS)
    t.strictSame([...numbers], [0, 0, 0, 0, ino, size, mtimeMs, ctimeMs], name)
  }
  t.throws(() => statInto(repo.path('absent'), numbers, 0), { code: 'ENOENT' })
})

t.test('a scan of a large tree finds every kind of change', async (t) => {
  const repo = new Sandbox(t).repo({ ...manyFiles(200, 101), 'lone/f': 'old', 'é/ü': 'old' })
  repo.sh('sleep 0.05')
  const workspace = open(t, repo)
  const id = await workspace.snapshot()
  t.same(await workspace.reconcile(id, { scan: true }), UNCHANGED)

  repo.sh('ln d7/f7 ../outside; printf new >../outside')
  t.same((await workspace.reconcile(id, { scan: true })).modified, ['d7/f7'], 'with a watcher')
  await workspace.dispose()

  repo.sh(`touch -r d0/f0 ../time; printf new >d0/f0; touch -r ../time d0/f0
    chmod +x d199/f20199; rm d100/f100; printf new >d50/added; printf new >é/ü
    mv lone ../moved; ln -s ../moved lone`)
  t.match(repo.hyperion('status'), {
    created: { length: 2, ...['d50/added', 'lone'] },
    modified: { length: 4, ...['d0/f0', 'd199/f20199', 'd7/f7', 'é/ü'] },
    deleted: { length: 2, ...['d100/f100', 'lone/f'] },
  })
})

t.test('where no thread can start, the work is done without', async (t) => {
  const repo = new Sandbox(t, { env: { HOP_WATCHER: 'scan' } }).repo(manyFiles(200, 101))
  const script = `const fs = require('fs')
    fs.mkdirSync('../gone'); process.chdir('../gone'); fs.rmdirSync('../gone')
    const workspace = new (require(process.argv[1]).HyperionWorkspace)(process.argv[2])
    workspace.snapshot().then(async (id) => {
      fs.writeFileSync(process.argv[2] + '/d0/f0', 'new')
      console.log((await workspace.reconcile(id)).modified.join())
    })`
  t.equal(repo.ok(process.execPath, ['-e', script, SDK, repo.root]), 'd0/f0')
})

t.test('a tree that was judged by new rules is not judged again by the next process', async (t) => {
  const repo = new Sandbox(t).repo(manyFiles(300, 1))
  const savedAs = () => fs.readFileSync(repo.path('.git/hyperion/ledger'))
  repo.sh('sleep 0.05; git hyperion checkpoint')
  repo.write({ '.gitignore': '*.unusual\n' }).sh('sleep 0.05; git hyperion checkpoint')
  const saved = savedAs()
  t.ok(saved.includes('*.unusual'))
  repo.write({ 'd1/f1': 'new' }).hyperion('checkpoint')
  t.ok(savedAs().equals(saved), 'and one edit does not have it all saved again')
})
