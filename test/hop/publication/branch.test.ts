import t from '../../support/tap.js'
import { assertRefused, follow, propose, snapshot } from '../../support/landing.js'
import { hook, landing, pushByHand, subjects, TOKEN, withRemote } from '../../support/remotes.js'

const files = (place, ref) => place.git('ls-tree', '-r', '--name-only', ref).split('\n')

t.test("it replays one task's landings on the upstream's newest tip", async (t) => {
  const { repo, remote, clone } = withRemote(t)
  repo.write({ private: '' }).commit('Mine')
  const { id, workspace } = propose(repo, 'echo 1 > task', 'Start')
  repo.hop('land', id)
  landing(repo, 'echo > unrelated')
  const { state } = workspace.write({ task: '2\n' }).hop('land', '--summary', 'Finish')
  pushByHand(clone('other'), 'echo > theirs')
  const before = snapshot(repo)
  repo.git('branch', '-m', 'renamed')
  t.equal(repo.git('hop', 'branch', 'topic', state.id), 'topic')
  t.same(subjects(repo, 'topic'), ['Finish', 'Start', 'Theirs', 'first'])
  t.same(files(repo, 'topic'), ['a', 'b', 'task', 'theirs'])
  t.same([snapshot(repo).files, snapshot(repo).index], [before.files, before.index])
  t.equal(remote.git('branch', '--list', 'topic'), '')
  t.match(repo.hop('branch', 'topic', id, '--push'), {
    branch: { commitsAdded: 0 },
    publication: { status: 'current', upstream: 'origin/topic' },
  })
  t.equal(remote.git('rev-parse', 'topic'), repo.git('rev-parse', 'topic'))
})

t.test("it refuses a bad name, another's branch, and what is no task", async (t) => {
  const { repo } = withRemote(t)
  const first = repo.hop('init').state.id
  const { id, workspace } = propose(repo, 'echo 1 > task')
  const before = snapshot(repo)
  for (const name of ['a..b', 'HEAD', 'x y', '@{-1}', '']) {
    assertRefused(t, workspace.json('hop', 'branch', name), 'bad_branch_name', 2)
  }
  assertRefused(t, workspace.json('hop', 'branch', 'main'), 'branch_exists')
  assertRefused(t, repo.json('hop', 'branch', 'topic', first), 'not_a_task', 2)
  t.same(snapshot(repo), before)

  repo.hop('branch', 'topic', id)
  repo.git('switch', '-q', 'topic')
  workspace.write({ task: '2' }).hop('propose', '--summary', 'More')
  assertRefused(t, workspace.json('hop', 'branch', 'topic'), 'branch_checked_out')
  t.equal(repo.git('status', '--porcelain'), '')
})

t.test('a conflict with the upstream makes no branch, and its way out works', async (t) => {
  const { repo, clone } = withRemote(t)
  const { workspace } = propose(repo, 'echo ours > b')
  pushByHand(clone('other'), 'echo theirs > b')
  const refused = workspace.json('hop', 'branch', 'topic')
  assertRefused(t, refused, 'conflict', 20)
  t.equal(repo.git('branch', '--list', 'topic'), '')
  follow(repo, refused.error.next, 0)
  t.throws(() => follow(repo, refused.error.next, 1), /conflict/)
  workspace.write({ b: 'both\n' }).hop('propose', '--summary', 'Both')
  workspace.hop('branch', 'topic')
  t.same(subjects(repo, 'topic'), ['Both', 'Theirs', 'first'])
})

t.test('with hop.land=branch, land checks and pushes a branch, and adds follow-ups', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  repo.git('config', 'hop.land', 'branch')
  const { workspace } = propose(repo, 'echo 1 > task; echo > scrap', 'Retry: failed requests!')
  const other = clone('other')
  pushByHand(other, 'echo > theirs')
  const { commit } = repo.hop('status')
  assertRefused(
    t,
    workspace.json('hop', 'land', '--', 'test', '!', '-e', 'theirs'),
    'check_failed',
    22,
  )
  hook(repo, '.git/hooks/pre-commit', 'test -e ~/allowed')
  assertRefused(t, workspace.json('hop', 'land'), 'hook_failed', 22)
  t.equal(repo.git('branch', '--list', 'hop/*'), '')
  repo.sh('touch ~/allowed')
  const { branch, publication } = workspace.hop('land', '--', 'test', '-e', 'theirs')
  t.match(branch.name, /^hop\/retry-failed-requests-\w{6}$/)
  t.equal(publication.status, 'current')
  t.same([repo.git('rev-parse', 'HEAD'), repo.exists('task')], [commit, false])

  repo.hop('pull')
  workspace.hop('refresh')
  workspace.sh('echo 2 > task; rm scrap; git hop land --summary Review; git hop land')
  t.same(subjects(remote, branch.name), ['Review', 'Retry: failed requests!', 'Theirs', 'first'])
  t.same(files(remote, branch.name), ['a', 'b', 'task', 'theirs'])
  t.same(subjects(remote), ['Theirs', 'first'])
  t.equal(workspace.hop('complete', '--summary', 'Done').workspace, null)
})

t.test("a task's branch is held for a secret, and never forced over a reviewer", async (t) => {
  const { repo, remote, clone } = withRemote(t)
  repo.git('config', 'hop.land', 'branch')
  const { workspace } = propose(repo, `echo ${TOKEN} > fixture`, 'Fixture')
  const { branch, publication } = workspace.hop('land')
  t.match(publication, { status: 'held', reason: 'secret_detected' })
  t.equal(remote.git('branch', '--list', 'hop/*'), '')
  follow(repo, publication.next, 1)

  pushByHand(clone('other', '-b', branch.name), 'echo > review', 'Review')
  const again = workspace.write({ more: '' }).hop('land', '--summary', 'More').publication
  t.equal(again.status, 'diverged')
  follow(repo.withEnv({ GIT_EDITOR: ':' }), again.next, 0, 1)
  t.same(files(remote, branch.name), ['a', 'b', 'fixture', 'more', 'review'])
})

t.test('a branch goes to the push remote, and can be made without a network', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.sh('git clone -q --bare . ../fork.git; git remote add fork ../fork.git')
  repo.sh(`git config remote.pushDefault fork; mv ${remote.root} ../away`)
  const { branch, publication } = propose(repo, 'echo > task').workspace.hop(
    'branch',
    'topic',
    '--push',
  )
  t.equal(branch.fetched, false)
  t.equal(publication.upstream, 'fork/topic')
  t.same(subjects(repo.cd('../fork.git'), 'topic'), ['Change', 'first'])
})
