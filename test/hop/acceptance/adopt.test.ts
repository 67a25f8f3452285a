import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  follow,
  landBehindLock,
  landed,
  propose,
  setUp,
} from '../../support/landing.js'

const subjects = (repo) => repo.git('log', '--format=%s').split('\n')

t.test('a commit made after begin is adopted as it is, and its file kept', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  const mine = repo.write({ mine: 'm' }).commit('Mine')
  t.equal(repo.hop('status').branchMoved, true)
  repo.hop('land', id)
  t.equal(repo.git('rev-parse', 'HEAD^'), mine)
  t.equal(repo.git('show', 'HEAD:mine'), 'm')
  assertSettled(t, repo)
})

t.test('what a reset or an amend dropped does not come back', async (t) => {
  const { repo } = setUp(t)
  landed(repo, 'echo 1 > kept; echo 1 > amended-away', 'Kept')
  landed(repo, 'echo 1 > reset-away', 'Dropped')
  const { id } = propose(repo, 'echo x > b', 'Later')
  repo.sh('git reset -q --hard HEAD^; git rm -q amended-away; git commit -q --amend -m Amended')
  repo.hop('land', id)
  t.same(subjects(repo), ['Later', 'Amended', 'first'])
  t.equal(repo.git('ls-files'), 'a\nb\nc\nkept')
  assertSettled(t, repo)
})

t.test('accepted states that the branch lacks are carried over a rewrite of it', async (t) => {
  const { repo } = setUp(t)
  repo.write({ dropped: 'd' }).commit('Dropped')
  const ids = ['One', 'Two'].map((name) => propose(repo, `echo 1 > ${name}`, name).id)
  for (const id of ids) repo.hop('accept', id)
  repo.sh('git reset -q --hard HEAD^')
  repo.write({ c: 'mine' }).commit('Mine')
  const { state } = repo.hop('sync')
  t.same(subjects(repo), ['Two', 'One', 'Mine', 'first'])
  t.match(repo.git('log', '-1', '--format=%B'), `Hop-State: ${state.id}`)
  t.equal(repo.git('ls-files'), 'One\nTwo\na\nb\nc')
  assertSettled(t, repo)
})

t.test("the user commits a landing's files, or fast-forwards to it, before Hop can", async (t) => {
  const { repo } = setUp(t)
  landBehindLock(repo, propose(repo, 'echo x > b; echo n > new', 'Landed').id)
  repo.git('commit', '-qam', 'Mine')
  repo.hop('sync')
  t.same(subjects(repo), ['Landed', 'Mine', 'first'])
  assertSettled(t, repo)
  const { state } = repo.hop('accept', propose(repo, 'echo y > b').id)
  repo.git('merge', '-q', '--ff-only', 'refs/hop/accepted')
  t.match(repo.hop('sync-git'), { status: 'current', state: { id: state.id } })
  t.equal(repo.hop('status').materialized, state.id)
})

function owing(t) {
  const { repo } = setUp(t)
  const { state } = repo.hop('accept', propose(repo, 'echo agent > b').id)
  repo.write({ b: 'mine\n' }).commit('Mine')
  const { sync } = repo.hop('land', propose(repo, 'echo other > c').id)
  t.match(sync, { status: 'blocked', reason: 'accepted_conflicts' })
  t.same(repo.hop('status').unreceived, [state.id])
  assertSettled(t, repo)
  return { repo, next: sync.next }
}

t.test('an accepted state that conflicts with a commit waits to be reconciled', async (t) => {
  const { repo } = owing(t)
  const conflict = repo.json('hop', 'sync')
  assertRefused(t, conflict, 'conflict', 20)
  const workspace = repo.cd(conflict.data.reconciliation.workspace).write({ b: 'both\n' })
  t.equal(workspace.hop('land', '--summary', 'Both', '--', 'true').sync.status, 'synced')
  t.equal(repo.read('b'), 'both\n')
  t.equal(repo.hop('sync').status, 'current')
})

t.test('or it is given up with undo', async (t) => {
  const { repo, next } = owing(t)
  follow(repo, next, 1)
  t.equal(repo.hop('sync').status, 'current')
  t.equal(repo.read('b'), 'mine\n')
})
