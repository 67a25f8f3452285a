import fs from 'node:fs'
import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  follow,
  killedAt,
  KILLS,
  landBehindLock,
  propose,
  setUp,
} from '../../support/landing.js'

function killedAfter(t, step) {
  const { repo } = setUp(t)
  const other = propose(repo, 'echo other >> a', 'Other').id
  const { id } = propose(repo, 'echo landed | tee b c new', 'Landed')
  KILLS[step](repo, id)
  return { repo, id, other }
}

const subjects = (repo) => repo.git('log', '--format=%s').split('\n')

for (const step of Object.keys(KILLS)) {
  t.test(`killed after ${step}, the next landing finishes the work`, async (t) => {
    const { repo, other } = killedAfter(t, step)
    const status = repo.hop('status')
    t.not(status.sync.status, 'current', 'inspection reports it')
    t.same(status.edits, [], "and does not take it for the user's edits")
    repo.git('-c', 'hop.rootEdits=capture', 'hop', 'land', other)
    t.same(subjects(repo), ['Other', 'Landed', 'first'])
    t.equal(repo.sh('cat b c new'), 'landed\nlanded\nlanded')
    assertSettled(t, repo)
  })
}

t.test('begin, sync and the same land each finish it too', async (t) => {
  for (const [step, command] of [
    ['some files', 'begin'],
    ['the ref', 'sync-git'],
    ['the ref', 'land'],
  ]) {
    const { repo, id } = killedAfter(t, step)
    repo.hop(command, ...(command === 'sync-git' ? [] : [id]))
    t.same(subjects(repo), ['Landed', 'first'])
    assertSettled(t, repo)
  }
})

t.test('an edit to a file not yet written survives the recovery', async (t) => {
  const { repo } = killedAfter(t, 'some files')
  const refused = repo.write({ c: 'mine' }).json('hop', 'sync')
  t.match(refused, { status: 23, data: { paths: ['c'] } })
  t.same([repo.read('c'), repo.read('new')], ['mine', 'landed\n'])
  repo.hop('capture')
  assertSettled(t, repo)
})

t.test('a commit over a half-written root is adopted, and the landing follows it', async (t) => {
  const { repo } = killedAfter(t, 'some files')
  repo.sh('echo mine >> a; git commit -qm Mine a')
  repo.hop('sync')
  t.same(subjects(repo), ['Landed', 'Mine', 'first'])
  assertSettled(t, repo)
})

for (const step of ['some files', 'the marker']) {
  t.test(`killed after ${step}, files do not follow the user to another branch`, async (t) => {
    const { repo } = killedAfter(t, step)
    repo.sh('git switch -qc side; echo mine >> a')
    repo.hop('sync')
    assertSettled(t, repo, ' M a')
    repo.git('switch', '-q', 'main')
    repo.hop('sync')
    t.same(subjects(repo), ['Landed', 'first'])
    assertSettled(t, repo, ' M a')
  })
}

t.test('a commit made from the old index is reported, not adopted', async (t) => {
  const { repo, other } = killedAfter(t, 'the ref')
  fs.rmSync(repo.path('.git/index.lock'))
  t.match(repo.git('status', '--porcelain'), /^D {2}new$/m, 'the landing is staged in reverse')
  repo.sh('echo mine > mine; git add mine; git commit -qm Mine')
  const { accepted } = repo.hop('status')
  assertRefused(t, repo.json('hop', 'land', other), 'stale_index_commit')
  t.equal(repo.hop('begin', 'more').sync.reason, 'stale_index_commit')
  t.equal(repo.hop('status').accepted.id, accepted.id)
  follow(repo, repo.json('hop', 'sync').error.next, 0, 1)
  assertSettled(t, repo, 'A  mine')
})

t.test("a lock that has taken the place of Hop's own is not removed", async (t) => {
  const { repo } = killedAfter(t, 'the ref')
  repo.sh('rm .git/index.lock; echo theirs > .git/index.lock')
  assertRefused(t, repo.json('hop', 'sync'), 'git_locked')
  t.equal(repo.read('.git/index.lock'), 'theirs\n')
  repo.sh('rm .git/index.lock; git hop sync')
  assertSettled(t, repo)
})

t.test('a sync that is killed while it refreshes a stale root is finished', async (t) => {
  const { repo } = setUp(t)
  landBehindLock(repo, propose(repo, 'echo landed | tee b c').id)
  repo.git('checkout', '-q', '.')
  killedAt(repo, 'AFTER', 'b', 'sync')
  t.equal(repo.hop('begin', 'more').sync.status, 'synced')
  assertSettled(t, repo)
})

t.test('a root that cannot be finished yet holds up no other work', async (t) => {
  const { repo, other } = killedAfter(t, 'some files')
  const filter = (smudge) => repo.git('config', 'filter.f.smudge', smudge)
  repo.write({ '.git/info/attributes': 'new filter=f\n' })
  repo.sh("git config filter.f.required true; git config filter.f.clean 'sed s/^smudged//'")
  filter('false')
  t.match(repo.json('hop', 'sync'), { status: 23, error: { message: /filter/ } })
  repo.hop('accept', other)
  filter('sed s/^/smudged/')
  repo.hop('sync')
  t.equal(repo.read('new'), 'smudgedlanded\n')
  assertSettled(t, repo)
})
