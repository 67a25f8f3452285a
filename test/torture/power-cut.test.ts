// A process that stays running answers before its small files and its rewrite are synced. Only the
// log has them then, and here they are really lost.
import fs from 'node:fs'
import t from '../support/tap.js'
import { packageRoot, type Place, Sandbox } from '../support/sandbox.js'
import { afterRestart } from './harness/restart.js'
import { sdk } from './harness/stage.js'

const SESSION = `
  const fs = require('node:fs')
  const workspace = new (require('${packageRoot}/dist/lib/sdk.cjs').HyperionWorkspace)('.')
  workspace.snapshot().then(async (id) => {
    fs.writeFileSync('a', 'attempt'), fs.writeFileSync('new', 'new'), fs.rmSync('note')
    await workspace.rollback(id)
    fs.writeSync(1, id)
    process.kill(process.pid, 'SIGKILL')
  })`

const LOSSES = {
  emptied: 'for file in a note .hyperion/checkpoints/*/*; do : > $file; done',
  'never written': 'printf attempt > a; printf new > new; rm -r note .hyperion/checkpoints/*',
}

function cutOff(t, loss: string) {
  const repo = new Sandbox(t).repo({ a: 'committed' }).write({ a: 'edited', note: 'note' })
  const before = repo.picture()
  const id = repo.run(process.execPath, ['-e', SESSION]).stdout
  repo.sh(loss)
  return { repo, before, id }
}

function open(t, repo: Place) {
  const workspace = new sdk.HyperionWorkspace({ workspaceRoot: repo.root, env: repo.env })
  t.teardown(() => workspace.dispose())
  return workspace
}

for (const [how, loss] of Object.entries(LOSSES)) {
  t.test(`files that were ${how} come back after a restart`, async (t) => {
    const { repo, before, id } = cutOff(t, loss)
    const workspace = open(t, repo)
    await afterRestart(repo, () => workspace.list())
    t.same(repo.picture(), before, 'the rollback holds')
    t.equal(JSON.parse(repo.read(`.hyperion/checkpoints/${id}/journal.json`)).checkpointId, id)
    t.same((await workspace.doctor()).problems, [])
    await workspace.redo()
    t.same([repo.read('a'), repo.read('new'), repo.exists('note')], ['attempt', 'new', false])
  })
}

t.test('a file that the user emptied after the restart stays empty', async (t) => {
  const { repo } = cutOff(t, LOSSES['never written'])
  const later = async () => {
    await new Promise((resolve) => setTimeout(resolve, 50))
    fs.truncateSync(repo.path('a'))
  }
  await afterRestart(repo, () => open(t, repo).list(), later)
  t.same([repo.read('a'), repo.read('note')], ['', 'note'])
})

t.test('without a restart, nothing is replayed', async (t) => {
  const { repo } = cutOff(t, 'printf attempt > a')
  await open(t, repo).list()
  t.equal(repo.read('a'), 'attempt')
})
