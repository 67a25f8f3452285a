import t from '../../support/tap.js'
import { assertRefused, landBehindLock, landed, propose, setUp } from '../../support/landing.js'

const reason = (place, where: string) => place.hop('why', where).reasons[0]

t.test('lines that a deletion brought together are one range', async (t) => {
  const { repo } = setUp(t)
  repo.hop('init')
  repo.sh('sed -i 5d a; git commit -qam shorter')
  t.same(reason(repo, 'a').lines, [[1, 19]])
})

t.test('a line leads to its prompt, agent and evidence', async (t) => {
  const { sandbox, repo } = setUp(t)
  const workspace = repo.cd(repo.hop('begin', '--agent', 'bot', 'make it five').workspace)
  workspace.sh('sed -i 5s/.*/five/ a')
  t.match(reason(workspace, 'a:5'), {
    commit: null,
    agent: 'bot',
    prompts: [{ text: 'make it five' }],
  })
  t.match(reason(workspace, 'a:6'), { state: null, author: 'Test' })
  const { state } = workspace.hop('land', '--summary', 'Five', '--', 'true')
  const expected = {
    state: { id: state.id },
    prompts: [{ text: 'make it five' }],
    evidence: [{ exitCode: 0 }],
  }
  t.match(repo.hop('why', 'a:5'), { line: 'five', reasons: [expected] })
  t.same(
    repo.hop('why', 'a').reasons.map(({ lines }) => lines),
    [
      [[5, 5]],
      [
        [1, 4],
        [6, 20],
      ],
    ],
  )
  t.equal(repo.hop('why', 'a:6-9').reasons.length, 1)

  repo.sh(
    'git commit -q --amend --no-edit --date=2001-01-01T00:00:00; mkdir sub; git mv a sub/a; git commit -qm move',
  )
  repo.sh("sed -i '1i mine' sub/a")
  t.match(reason(repo.cd('sub'), 'a:6'), expected, 'after an amend, a rename and an edit above')
  t.match(reason(repo, 'sub/a:1'), { commit: null, state: null })
  t.match(
    repo.git('hop', 'why', 'sub/a:6'),
    /^sub\/a:6 {2}five\n\nA_\w+ {2}Five\n {2}by bot [^]*│ make it five\n {2}✓ true passed/,
  )

  repo.git('clone', '-q', '.', '../clone')
  const clone = sandbox.at(`${sandbox.dir}/clone`)
  clone.hop('init')
  t.match(
    reason(clone, 'sub/a:5'),
    { state: null, agent: 'bot', subject: 'Five' },
    'in another clone',
  )
})

t.test('a reconciled line leads to what was first asked', async (t) => {
  // The landing names two proposals, and their ids come in either order.
  const orders = new Set()
  while (orders.size < 2) {
    const { repo } = setUp(t)
    const { id } = propose(repo, 'echo mine >b')
    landed(repo, 'echo theirs >b')
    const workspace = repo.cd(repo.json('hop', 'land', id).data.reconciliation.workspace)
    const { proposal } = workspace
      .write({ b: 'both\n' })
      .hop('land', '--summary', 'Both', '--', 'true')
    t.match(reason(repo, 'b:1').prompts, [{ text: 'a prompt' }, { text: /^Reconcile/ }])
    orders.add(proposal.id < id)
  }
})

t.test(
  "a landing that the branch has yet to receive is not taken for the user's edit",
  async (t) => {
    const { repo } = setUp(t)
    const { state } = landBehindLock(repo, propose(repo, 'echo new >b').id)
    t.equal(reason(repo, 'b:1').state.id, state.id)
  },
)

t.test('odd paths work, and wrong ones say what is wrong', async (t) => {
  const { repo } = setUp(t, { a: '1\n', 'a:9': 'colon\n', '-dash': 'x\r\n', 'dir/f': '' })
  repo.write({ untracked: '1\n2\n' }).hop('init')
  t.match(repo.hop('why', 'a:9'), { path: 'a:9', line: null })
  t.match(repo.hop('why', './-dash:1'), { line: /^x$/ })
  t.match(reason(repo, 'untracked'), { commit: null, lines: [[1, 2]] })
  t.same(repo.hop('why', 'dir/f').reasons, [])
  for (const where of ['a:0', 'a:2', 'untracked:2-1'])
    assertRefused(t, repo.json('hop', 'why', where), 'no_such_line', 2)
  for (const where of ['none:1', 'dir'])
    assertRefused(t, repo.json('hop', 'why', where), 'no_such_file', 1)
  assertRefused(t, repo.json('hop', 'why', '../x'), 'outside_tree', 2)
})
