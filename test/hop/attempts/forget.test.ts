// `gc --all` and `gc --forget`: what goes for good, and what never does.
import t from '../../support/tap.js'
import { begin } from '../../support/attempts.js'
import { assertRefused, setUp } from '../../support/landing.js'

t.test(
  '--all empties the trash of finished attempts, and not of open or parked ones',
  async (t) => {
    const { repo } = setUp(t, { b: 'b\n', '.gitignore': 'out\n' })
    const [finished, parked] = [begin(repo), begin(repo)]
    finished.ws.sh('echo finished > out; git hop cancel')
    parked.ws.sh('echo parked > out')
    repo.hop('gc')
    t.equal(repo.sh('cat ../repo.hop/trash/*/out'), 'finished')
    for (let round = 0; round < 2; round++) repo.hop('gc', '--all')
    t.equal(repo.sh('cat ../repo.hop/trash/*/out'), 'parked')
  },
)

t.test("--forget lets Git drop a cancelled attempt's content, and keeps its record", async (t) => {
  const { repo } = setUp(t)
  const [cancelled, parked] = [begin(repo), begin(repo)]
  cancelled.ws.sh('echo landed > b; git hop land --summary Landed; echo scratch > scratch')
  const { id } = cancelled.ws.hop('propose', '--summary', 'Scratch').proposal
  const blob = cancelled.ws.git('hash-object', 'scratch')
  cancelled.ws.hop('cancel')
  parked.ws.sh('echo kept > kept')
  const hasBlob = () =>
    repo.run('sh', ['-c', `git gc -q --prune=now; git cat-file -e ${blob}`]).status === 0

  t.same(repo.hop('gc', '--forget').forgotten, [], 'not while its workspace holds the work')
  repo.hop('gc', '--all')
  t.ok(hasBlob())
  t.ok(repo.hop('gc', '--all', '--forget').forgotten.includes(id))
  t.notOk(hasBlob())

  t.same(repo.hop('doctor', '--repair'), {
    ...repo.hop('doctor'),
    problems: [],
    notes: [],
    repaired: [],
  })
  t.match(repo.hop('state', id), {
    forgotten: true,
    state: { summary: 'Scratch' },
    prompts: [{ text: 'a prompt' }],
  })
  for (const view of ['report', 'graph', 'export', 'board']) t.ok(repo.hop(view))
  t.ok(repo.hop('compare', id))
  for (const args of [
    ['diff', id],
    ['diff', cancelled.attempt.id],
    ['land', id],
    ['check', id, '--', 'true'],
    ['prompt', '--from', id, 'on'],
  ]) {
    assertRefused(t, repo.json('hop', ...args), 'state_forgotten', 1)
  }
  repo.hop('undo')
  t.equal(repo.read('b'), 'b\n', 'what it landed can still be undone')
  t.equal(
    repo.cd(repo.hop('prompt', '--from', parked.attempt.id, 'on').workspace).read('kept'),
    'kept\n',
  )
})
