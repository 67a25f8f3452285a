// Every later version must open the stores that an earlier one wrote, and work on with them.
import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { STORES } from '../support/old-store.js'
import { Sandbox } from '../support/sandbox.js'
import { withDatabase } from './harness/interrupted.js'

function unpack(t, archive: string) {
  const sandbox = new Sandbox(t)
  const top = sandbox.at(join(sandbox.dir, 'unpacked')).write({ 'ids.json': '' })
  top.ok('tar', ['-xpzf', join(STORES, archive), '--no-same-owner'])
  return { repo: top.cd('repo'), ...JSON.parse(top.read('ids.json')) }
}

for (const archive of fs.readdirSync(STORES)) {
  t.test(`the stores of ${archive} still work`, async (t) => {
    const { repo, checkpointId, accepted, proposal, open } = unpack(t, archive)
    // It finishes the interrupted rollback, and adopts the checkpoints in their new place.
    t.same(repo.hyperion('doctor', '--repair').problems, [])
    const holdsCheckpoint = () =>
      t.equal(
        repo.sh('cat a .env link many/70; git show :a; wc -c < large | tr -d " "; ls -d empty'),
        'edited\nKEY=1\nedited\n70\nstaged\n1100000\nempty',
      )
    holdsCheckpoint()
    repo.hyperion('redo')
    t.same([repo.read('a'), repo.exists('large')], ['attempt\n', false])
    t.equal(repo.hyperion('rollback', 'first').checkpointId, checkpointId)
    holdsCheckpoint()

    repo.git('reset', '-q')
    // An open workspace has to be linked again, since the repository was made elsewhere.
    t.same(repo.hop('doctor', ...(open ? ['--repair'] : [])).problems, [])
    if (open) {
      const workspace = repo.cd(repo.hop('env', open.attempt).HOP_WORKSPACE)
      t.equal(workspace.sh('cat d e .env; git show :d'), 'edited\nunsaved\nKEY=2\nstaged')
      t.ok(workspace.root.startsWith(`${repo.root}.hop/`))
    }
    t.match(repo.git('hop', 'export'), /a prompt/)
    t.ok(repo.hop('land', proposal, '--', 'echo', 'checked').evidenceReused)
    repo.hop('undo', accepted)
    t.same([repo.read('b'), repo.read('c')], ['b\n', 'proposed\n'])
    const { workspace } = repo.hop('prompt', '--from', proposal, 'go on')
    t.equal(repo.cd(workspace).read('c'), 'proposed\n', 'the parked attempt comes back')
  })

  t.test(`the stores of ${archive} are refused if they claim a later format`, async (t) => {
    const { repo } = unpack(t, archive)
    for (const [tool, name] of Object.entries({ hop: 'hop.db', hyperion: 'store.db' })) {
      const file = [`.git/${tool}/${name}`, `.${tool}/${name}`].find((path) => repo.exists(path))
      withDatabase(repo.path(file), (database) => database.pragma('user_version = 1000'))
      t.equal(repo.json(tool, 'status').error.code, 'format_too_new', file)
    }
  })
}
