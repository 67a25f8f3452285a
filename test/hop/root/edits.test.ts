// The user's own work in the root.
import fs from 'node:fs'
import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  follow,
  landBehindLock,
  propose,
  setUp,
  snapshot,
} from '../../support/landing.js'

t.test(
  'staged, unstaged and untracked work survives a landing, which waits for the index',
  async (t) => {
    const { repo } = setUp(t)
    const { id } = propose(repo, 'echo x >> a')
    repo.sh('echo staged > b; git add b; echo unstaged > c; echo note > note')
    const before = snapshot(repo)
    const { state, sync } = repo.hop('land', id)
    t.match(sync, { status: 'blocked', reason: 'staged_changes', deferred: true })
    t.match(repo.hop('begin', 'more').sync, { status: 'blocked', reason: 'staged_changes' })
    t.same(snapshot(repo), before)
    t.match(repo.hop('status'), { unreceived: [state.id], edits: ['b', 'c', 'note'] })

    repo.git('reset', '-q')
    t.equal(repo.hop('status').sync.status, 'behind')
    t.equal(repo.hop('begin', 'more').sync.status, 'synced')
    t.equal(repo.git('diff', '--name-only', 'HEAD^', 'HEAD'), 'a')
    assertSettled(t, repo, ' M b\n M c\n?? note')
  },
)

const IN_THE_WAY = {
  'an edited file': ['echo mine > b', 'b'],
  'a deleted file': ['rm b', 'b'],
  'an edit that Git is told to overlook': [
    'git update-index --assume-unchanged b; echo m > b',
    'b',
  ],
  'an edit to a file that goes': ['echo mine > c', 'c'],
  'an untracked file': ['mkdir d; echo mine > d/new', 'd/new'],
  'an ignored file': ['echo d > .git/info/exclude; mkdir d; echo mine > d/new', 'd/new'],
  'a folder of files': ['mkdir -p d/new; echo mine > d/new/f', 'd/new'],
  'a link where a folder must go': ['mkdir -p ../outside; ln -s ../outside d', 'd/new'],
}

t.test('what is in the way is named before the check runs, and survives', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b; rm c; mkdir d; echo n > d/new')
  for (const [name, [script, path]] of Object.entries(IN_THE_WAY)) {
    repo.sh(script)
    const before = snapshot(repo)
    const refused = repo.json('hop', 'land', id, '--', 'false')
    t.match(
      refused,
      { status: 23, error: { code: 'path_in_the_way' }, data: { paths: [path] } },
      name,
    )
    t.same(snapshot(repo), before)
    repo.sh(
      'rm -rf d; echo /.hop/ > .git/info/exclude; git update-index --no-assume-unchanged b; git checkout -q .',
    )
  }
  assertSettled(t, repo)
})

t.test('an edit made during the check is found too, and nothing is accepted', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, "sed -i '1s/$/ agent/' a")
  const refused = repo.json('hop', 'land', id, '--', 'sh', '-c', 'echo mine >> $HOP_ROOT/a')
  assertRefused(t, refused, 'path_in_the_way')
  assertSettled(t, repo, ' M a')
  follow(repo, refused.error.next, 0)
  repo.hop('land', id)
  t.match(repo.read('a'), /^line 1 agent\n[^]*mine\n$/)
  assertSettled(t, repo)
})

t.test('sync writes nothing if it would overwrite an edit', async (t) => {
  const { repo } = setUp(t)
  repo.hop('accept', propose(repo, 'echo x > b; echo x > c').id)
  const before = snapshot(repo.write({ c: 'mine' }))
  t.match(repo.json('hop', 'sync'), {
    status: 23,
    data: { status: 'blocked', reason: 'path_in_the_way', next: String },
  })
  t.same(snapshot(repo), before)
})

t.test("another's index.lock is left alone, and one landing results", async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo x > b')
  repo.write({ '.git/index.lock': 'theirs' })
  t.match(repo.hop('land', id).sync, { status: 'blocked', reason: 'git_locked' })
  t.match(repo.hop('status'), { sync: { reason: 'git_locked' }, edits: { length: 0 } })
  t.equal(repo.read('.git/index.lock'), 'theirs')
  fs.rmSync(repo.path('.git/index.lock'))
  t.equal(repo.hop('land', id).sync.status, 'synced')
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '2')
  assertSettled(t, repo)
})

function stale(t) {
  const { repo } = setUp(t)
  const next = propose(repo, 'echo next >> a').id
  const { state } = landBehindLock(repo, propose(repo, 'echo x > b; echo n > new').id)
  return { repo, next, state }
}

t.test('behind the marker, a root that lacks landed work refuses any landing', async (t) => {
  const { repo, next, state } = stale(t)
  repo.sh('git checkout -q b; rm new; echo mine > c')
  const before = snapshot(repo)
  const refused = repo.json('hop', 'land', next)
  assertRefused(t, refused, 'stale_root')
  t.same(refused.data.paths, ['b', 'new'])
  t.same(snapshot(repo), before)
  t.equal(repo.hop('status').accepted.id, state.id)
  repo.hop('accept', next)
  follow(repo, refused.error.next, 0)
  t.same([repo.read('b'), repo.read('new')], ['x\n', 'n\n'])
  assertSettled(t, repo, ' M c')
})

t.test('or capture takes the difference as meant', async (t) => {
  const { repo, next } = stale(t)
  repo.sh('rm new; echo mine > b')
  assertRefused(t, repo.json('hop', 'sync'), 'path_in_the_way')
  follow(repo, repo.json('hop', 'land', next).error.next, 1)
  repo.hop('land', next)
  t.same([repo.read('b'), repo.exists('new')], ['mine\n', false])
  assertSettled(t, repo)
})

t.test('a landed file that a running git switch overwrites makes the root busy', async (t) => {
  const { repo } = setUp(t, { a: '', b: '', c: '', d: '', '.gitattributes': '[ac] filter=land\n' })
  repo.sh('git switch -qc side; echo side | tee a b c; git commit -qam Side; git switch -q -')
  const [first, second] = ['b', 'd'].map((file) => propose(repo, `echo x > ${file}`).id)
  // Git writes in order, so one landing comes before it overwrites b, and the other after.
  const land = `case %f in a) id=${first};; c) id=${second};; esac; git hop --json land $id`
  repo.git('-c', `filter.land.smudge=(${land}) </dev/null >../%f.json; cat`, 'switch', '-q', 'side')
  t.match(JSON.parse(repo.read('../c.json')), {
    ok: true,
    data: { sync: { reason: 'git_locked', deferred: true } },
  })
  t.equal(repo.git('status', '--porcelain'), '')
  repo.sh('git switch -q -; git hop sync')
  t.same([repo.read('b'), repo.read('d')], ['x\n', 'x\n'])
  assertSettled(t, repo)
})

t.test('behind the marker, implicit capture is refused whatever the edit', async (t) => {
  const { repo, next, state } = stale(t)
  repo.write({ c: 'mine', '.git/index.lock': '' }).git('config', 'hop.rootEdits', 'capture')
  assertRefused(t, repo.json('hop', 'land', next), 'stale_root')
  t.equal(repo.hop('status').accepted.id, state.id)
  repo.git('config', 'hop.rootEdits', 'keep')
  t.equal(repo.json('hop', 'land', next).status, 0)
})

t.test("files that were landed but overtaken by a commit do not pass for the user's", async (t) => {
  const { repo } = setUp(t)
  repo.hop('accept', propose(repo, 'echo 1 > b').id)
  repo.write({ '.git/index.lock': '' })
  assertRefused(t, repo.json('hop', 'sync'), 'git_locked')
  t.equal(repo.read('b'), '1\n')
  const second = propose(repo, 'echo 2 > b')
  repo.sh('rm .git/index.lock; echo mine > c; git add c; git commit -qm mine')
  repo.hop('accept', second.id)
  repo.hop('land', propose(repo, 'echo 3 > d').id)
  t.same([repo.read('b'), repo.read('c'), repo.git('status', '--porcelain')], ['2\n', 'mine\n', ''])
})
