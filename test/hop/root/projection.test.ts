// Each of the projection's conditions, broken beforehand and broken between its two proofs.
import fs from 'node:fs'
import t from '../../support/tap.js'
import { projectHead } from '../../../src/hop/checkout/projection.js'
import {
  assertRefused,
  assertSettled,
  follow,
  interfering,
  landBehindLock,
  projectOf,
  propose,
  setUp,
  snapshot,
} from '../../support/landing.js'
import { packageRoot } from '../../support/sandbox.js'

const sql = (statement) =>
  `node -e "new (require('${packageRoot}/node_modules/@photostructure/sqlite').DatabaseSync)('.git/hop/hop.db').exec('${statement}')"`

/** How to break it; then which of the commands in its `next` lead out, and what the status is. */
const BREAKS = {
  accepted_damaged: [`rm -f .git/objects/$(git rev-parse refs/hop/accepted | sed 's,..,&/,')`, [0]],
  not_materialized: [sql('UPDATE marker SET state_id = (SELECT received_id FROM lineages)'), [0]],
  root_differs: ['echo mine > b', [1]],
  staged_changes: [
    'echo mine > c; cp .git/index .git/i; GIT_INDEX_FILE=.git/i git add c; mv .git/i .git/index',
    [0, 1],
    ' M c',
  ],
  other_branch: ['git branch side; git symbolic-ref HEAD refs/heads/side', [0, 1]],
  detached_head: ['git update-ref --no-deref HEAD HEAD', [0, 1]],
  not_fast_forward: ['git update-ref HEAD $(git commit-tree -p HEAD -m mine HEAD^{tree})', [0]],
  operation_under_way: ['git rev-parse HEAD > .git/MERGE_HEAD', [0, 1]],
  git_locked: ['touch .git/refs/heads/main.lock', [0]],
}

function ready(t) {
  const { repo } = setUp(t)
  const another = propose(repo, 'echo more >> a').id
  landBehindLock(repo, propose(repo, 'echo landed > b; echo n > new').id)
  return { repo, another }
}

/** The script saves what it leaves, so that the test can see that Hop changed none of it. */
const PICTURE = 'cat a b c new .git/HEAD .git/refs/heads/main; git ls-files --stage'
const betweenProofs = (repo, script) =>
  interfering(repo, '*--info-only*', `${script}; { ${PICTURE}; } > ../left`, 'sync-git')
const beforehand = (repo, script) => {
  repo.sh(`${script}; { ${PICTURE}; } > ../left`)
  return repo.json('hop', 'sync-git')
}

for (const [reason, [script, wayOut, status]] of Object.entries(BREAKS)) {
  for (const [when, run] of Object.entries({ beforehand, 'between the proofs': betweenProofs })) {
    t.test(`${reason}, ${when}`, async (t) => {
      const { repo } = ready(t)
      const blocked = run(repo, script)
      assertRefused(t, blocked, reason)
      t.match(blocked.data, { status: 'blocked', reason, next: blocked.error.next })
      t.equal(
        `${repo.sh(PICTURE)}\n`,
        repo.read('../left'),
        'files, ref and index are as they were',
      )
      t.notOk(repo.exists('.git/index.lock'))
      if (reason === 'git_locked') fs.rmSync(repo.path('.git/refs/heads/main.lock'))
      follow(repo, blocked.error.next, ...wayOut)
      t.equal(repo.git('show', 'HEAD:new'), 'n')
      assertSettled(t, repo, status)
    })
  }
}

t.test('head_moved, beforehand', async (t) => {
  const { repo, another } = ready(t)
  const project = await projectOf(repo)
  const lineage = project.lineages.get('refs/heads/main')
  repo.hop('accept', another)
  const before = snapshot(repo)
  const error = await projectHead(project, lineage).catch((error) => error)
  t.equal(error.code, 'head_moved')
  t.same(snapshot(repo), before)
  follow(repo, error.next, 0)
  assertSettled(t, repo)
})

t.test('head_moved, between the proofs', async (t) => {
  const { repo, another } = ready(t)
  // The acceptance lock rules this out, unless someone removes its file.
  const blocked = betweenProofs(
    repo,
    `rm .git/hop/locks/accept; cp .git/index.hop-draft ../draft
    git hop accept ${another}; cp ../draft .git/index.hop-draft`,
  )
  assertRefused(t, blocked, 'head_moved')
  t.equal(`${repo.sh(PICTURE)}\n`, repo.read('../left'))
  follow(repo, blocked.error.next, 0)
  assertSettled(t, repo)
})

t.test("an index.lock taken between the proofs is someone else's, and stays", async (t) => {
  const { repo } = ready(t)
  assertRefused(t, betweenProofs(repo, 'echo theirs > .git/index.lock'), 'git_locked')
  t.equal(repo.read('.git/index.lock'), 'theirs\n')
})

t.test('a flag set between the proofs is kept', async (t) => {
  const { repo } = ready(t)
  t.equal(betweenProofs(repo, 'git update-index --assume-unchanged c').data.status, 'synced')
  t.equal(repo.git('ls-files', '-v', 'c'), 'h c')
})

t.test('an index that already holds the accepted tree is no obstacle', async (t) => {
  const { repo } = ready(t)
  repo.git('add', '-A')
  t.equal(repo.hop('sync-git').status, 'synced')
  t.equal(repo.hop('sync-git').status, 'current')
  assertSettled(t, repo)
})
