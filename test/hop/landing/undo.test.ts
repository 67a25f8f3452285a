import t from '../../support/tap.js'
import {
  assertRefused,
  assertSettled,
  follow,
  landed,
  LINES,
  propose,
  setUp,
} from '../../support/landing.js'

t.test('undo reverts any landing as a new state, and later work stays', async (t) => {
  const { repo } = setUp(t)
  const first = landed(repo, "sed -i '1s/$/!/' a; rm b; echo n > new", 'First')
  landed(repo, 'echo later >> a')
  const { state } = repo.hop('undo', first.id.slice(2, 9))
  t.match(state, { origin: 'undo', summary: /^Revert "First"/ })
  t.same([repo.read('a'), repo.read('b'), repo.exists('new')], [`${LINES}later\n`, 'b\n', false])
  t.match(repo.hop('undo', first.id), { reverted: false, state: { id: state.id } })
  t.equal(repo.git('rev-list', '--count', 'HEAD'), '4')
  repo.hop('undo', state.id)
  t.ok(repo.exists('new'), 'an undo can be undone')
  assertSettled(t, repo)
})

t.test("undo walks back through the landings, past the user's commits", async (t) => {
  const { repo } = setUp(t)
  const initial = repo.hop('init').state
  landed(repo, 'echo 1 > b')
  landed(repo, 'echo 2 > b')
  landed(repo, 'echo dropped > b')
  repo.git('reset', '-q', '--hard', 'HEAD^')
  repo.write({ c: 'mine' }).commit()
  for (const wanted of ['1\n', 'b\n']) {
    repo.hop('undo')
    t.equal(repo.read('b'), wanted)
  }
  assertRefused(t, repo.json('hop', 'undo'), 'nothing_to_undo', 1)
  assertRefused(t, repo.json('hop', 'undo', initial.id), 'not_a_landing', 2)
  assertRefused(t, repo.json('hop', 'undo', 'A_%'), 'unknown_state', 1)
  assertRefused(t, repo.json('hop', 'undo', 'A_'), 'ambiguous_id', 2)
  t.equal(repo.read('c'), 'mine')
})

t.test('an undo that conflicts is reconciled, and one over an edit is refused', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo 1 > b')
  repo.hop('land', id)
  landed(repo, 'echo 2 > b')
  assertRefused(t, repo.write({ b: 'mine' }).json('hop', 'undo'), 'path_in_the_way')
  repo.git('checkout', 'b')
  const conflict = repo.json('hop', 'undo', id)
  assertRefused(t, conflict, 'conflict', 20)
  const workspace = repo.cd(conflict.data.reconciliation.workspace).write({ b: 'settled' })
  workspace.hop('land', '--summary', 'Revert', '--', 'true')
  t.equal(repo.hop('undo', id).reverted, false)
  t.equal(repo.read('b'), 'settled')
})

t.test('landing again what was undone or dropped says how to bring it back', async (t) => {
  for (const takeBack of ['git hop undo', 'git reset -q --hard HEAD^']) {
    const { repo } = setUp(t)
    const { id } = propose(repo, 'echo x > b')
    repo.hop('land', id)
    t.same(repo.hop('land', id).notes, [])
    repo.sh(takeBack)
    const { notes } = repo.hop('land', id)
    t.equal(repo.read('b'), 'b\n')
    follow(repo, notes[0], 0)
    t.equal(repo.read('b'), 'x\n')
  }
})

t.test('the last landing may have been amended or be waiting, but not dropped', async (t) => {
  const HISTORIES = {
    'git hop land $1; git commit -q --amend -m Reworded': 'Second',
    'git hop accept $1; echo mine > c; git commit -qam Mine': 'Second',
    'git hop land $1; git reset -q --hard HEAD^': 'First',
  }
  for (const [script, summary] of Object.entries(HISTORIES)) {
    const { repo } = setUp(t)
    landed(repo, 'echo 1 > b', 'First')
    repo.sh(script.replace('$1', propose(repo, 'echo 2 > c', 'Second').id))
    t.equal(repo.hop('undo').undone.summary, summary, script)
  }
})
