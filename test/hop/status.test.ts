import fs from 'node:fs'
import t from '../support/tap.js'
import { status } from '../../src/hop/commands/status.js'
import { landed, projectOf, propose, setUp, snapshot } from '../support/landing.js'

t.test('status shows root, branch, edits and upstream, also from a workspace', async (t) => {
  const { repo } = setUp(t)
  repo.sh(`git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q
    git branch -q -u origin/main; git config hop.autoPush false`)
  const state = landed(repo, 'echo x > b', 'Clear \x1b[2J')
  const { workspace } = propose(repo, 'echo y > b')
  const before = [snapshot(repo.write({ c: 'mine' })), fs.statSync(repo.path('.git/index')).ino]
  t.match(workspace.hop('status'), {
    root: repo.root,
    branch: 'main',
    accepted: { id: state.id },
    materialized: state.id,
    sync: { status: 'current' },
    edits: ['c'],
    upstream: { name: 'origin/main', ahead: 1, behind: 0 },
  })
  t.equal(repo.cd('..').withEnv({ HOP_ROOT: repo.root }).hop('status').root, repo.root)
  t.notMatch(repo.git('hop', 'status'), '\x1b')
  t.same([snapshot(repo), fs.statSync(repo.path('.git/index')).ino], before)
})

t.test("HOP_ROOT does not capture another repository's commands", async (t) => {
  const { repo, sandbox } = setUp(t)
  repo.hop('init')
  const other = sandbox.repo({ a: 'a' }, 'other').withEnv({ HOP_ROOT: repo.root })
  t.equal(other.hop('init').root, other.root)
})

t.test('asked again in one process, status runs no git', async (t) => {
  const { repo } = setUp(t)
  repo.hop('accept', propose(repo, 'echo x > b').id)
  const first = await projectOf(repo)
  const answer = await status(first)
  const again = await projectOf(repo.withEnv({ PATH: '/nowhere' }))
  t.equal(again.database, first.database)
  t.same(await status({ ...again, statusReader: first.statusReader }), answer)
})
