import t from '../../support/tap.js'
import { assertSettled, propose, setUp } from '../../support/landing.js'

function hooked(t) {
  const { repo } = setUp(t)
  repo.git('branch', 'side')
  repo.write({ '.git/hooks/post-checkout': '#!/bin/sh\nexec git hop post-checkout "$@"\n' })
  repo.sh('chmod +x .git/hooks/post-checkout')
  return repo
}

t.test('a checkout switches lineage, and catches a clean root up', async (t) => {
  const repo = hooked(t)
  const { id } = propose(repo, 'echo x > b')
  repo.git('switch', '-q', 'side')
  t.match(repo.hop('status').accepted, { branch: 'refs/heads/side', origin: 'commit' })
  const { state } = repo.hop('accept', id)
  assertSettled(t, repo)
  t.match(repo.run('git', ['switch', '-q', 'main']), { status: 0, stderr: /caught up/ })
  t.match(repo.hop('status'), { commit: state.commit, materialized: state.id })
  assertSettled(t, repo)
})

t.test('it is silent without a project, in a workspace, in a rebase and in a bisect', async (t) => {
  const repo = hooked(t)
  const silent = (place, script) => t.same(place.run('sh', ['-ec', script]).stderr, '', script)
  silent(repo, 'git switch -q side; git commit -q --allow-empty -m s; git switch -q main')
  t.notOk(repo.exists('.git/hop'))
  const tip = repo.write({ c: 'mine' }).commit()
  const { id, workspace } = propose(repo, 'echo x > b')
  repo.hop('accept', id)
  silent(workspace, 'git checkout -q --detach HEAD')
  silent(repo, 'git checkout -q -- c')
  silent(repo, 'git bisect start >/dev/null; git checkout -q main; rm .git/BISECT_*')
  t.equal(repo.git('rev-parse', 'HEAD'), tip)
  silent(repo, 'git rebase -q side')
  t.equal(repo.read('b'), 'b\n')
})

t.test('it never fails a checkout', async (t) => {
  const repo = hooked(t)
  repo.hop('init')
  repo.write({
    '.git/hop/hop.db': 'not a database, though long enough to be read as one'.repeat(9),
  })
  t.match(repo.run('git', ['switch', '-q', 'side']), {
    status: 0,
    stderr: /warning: hop: .*hop.db/,
  })
})
