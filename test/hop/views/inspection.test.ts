import t from '../../support/tap.js'
import { failure, hopAt } from '../../support/hop-sdk.js'
import { assertRefused, landed, propose, setUp } from '../../support/landing.js'

const kinds = ({ states }) => states.map(({ kind }) => kind)

t.test('the story of a landing', async (t) => {
  const { repo } = setUp(t)
  const begun = repo.hop('begin', '--agent', 'bot', 'first ask\nin two lines')
  const workspace = repo.cd(begun.workspace).write({ b: 'new\n' })
  workspace.json('hop', 'check', '--', 'sh', '-c', 'echo broken; exit 3')
  workspace.hop('prompt', 'second ask')
  workspace.write({ d: 'd\n' })
  const other = landed(repo, 'echo 2 >>c', 'Other')
  const { state, proposal } = workspace.hop('land', '--summary', 'Mine\n\nBody', '--', 'true')
  workspace.hop('complete', '--summary', 'Done')

  t.test('history', async (t) => {
    t.match(repo.hop('history'), {
      states: [
        { id: state.id, title: 'Mine', verdict: 'passed' },
        { id: other.id, verdict: null },
        { origin: 'initial' },
      ],
      more: false,
    })
    t.match(repo.hop('history', '-n', '2'), { states: { length: 2 }, more: true })
    const task = repo.hop('history', state.id.slice(0, 8))
    t.same(kinds(task), ['accepted', 'proposal', 'prompt', 'checkpoint', 'prompt'])
    t.match(task.states.slice(3), [{ title: 'b', verdict: 'failed' }, { title: 'first ask' }])
    t.equal(repo.hop('history', '--all', '--limit', '0').states.length, 9)
    for (const limit of ['-1', '1.5'])
      assertRefused(t, repo.json('hop', 'history', '-n', limit), 'usage', 2)
    assertRefused(t, repo.json('hop', 'history', '--branch', 'none'), 'unknown_branch', 1)
  })

  t.test('state', async (t) => {
    t.match(repo.hop('state'), {
      state: { id: state.id },
      prompts: [{ text: 'first ask\nin two lines' }, { text: 'second ask' }],
      files: [
        { path: 'b', added: 1, removed: 1 },
        { path: 'd', status: 'added' },
      ],
      evidence: [{ command: ['true'], on: 'this' }],
      proof: { manifest: { length: 2 } },
    })
    t.match(repo.hop('state', proposal.id), {
      later: [{ type: 'lands', id: state.id }],
      evidence: [{ on: 'merged' }],
    })
    const failed = repo.hop('history', state.id).states[3].id
    t.equal(repo.hop('state', failed).prompts.length, 1, 'only what had been asked by then')
    t.match(
      repo.git('hop', 'state', failed),
      /✗ echo broken; exit 3 failed \(exit 3\).*\n +│ broken/,
    )
  })

  t.test('graph', async (t) => {
    const drawing = repo.git('hop', 'graph').replace(/ +[A-Z]_.*/g, '')
    t.equal(drawing, ['●─╮', '│ ◇', '●─│─╮', '│ │ ◇', '├─│─○', '│ ○', '│ •', '├─○', '●'].join('\n'))
    t.same(repo.hop('graph').states[0].parents, [other.id, proposal.id])
    t.same(kinds(repo.hop('graph', other.id)), ['accepted', 'proposal', 'prompt'])
    t.match(repo.git('hop', 'graph', '--mermaid'), `\n  ${proposal.id} -->|lands| ${state.id}`)
  })

  t.test('export', async (t) => {
    const whole = JSON.parse(repo.git('hop', 'export'))
    t.match(whole, {
      version: 1,
      states: { length: 9 },
      attempts: { length: 2 },
      evidence: { length: 2 },
    })
    t.match(whole.states[1], { prompt: 'first ask\nin two lines' })
    const task = repo.hop('export', other.id)
    t.same(kinds(task), ['prompt', 'proposal', 'accepted'])
    t.notMatch(JSON.stringify(task), /first ask|broken/)
    t.ok(task.audit.some(({ subject }) => subject === other.id))
  })

  t.test('the SDK returns what --json prints', async (t) => {
    const hop = hopAt(repo)
    for (const name of ['history', 'state', 'graph', 'board', 'compare', 'export']) {
      t.same(await hop[name](), repo.hop(name), name)
    }
    t.same(await hop.diff({ state: state.id }), repo.hop('diff', state.id))
    t.same(await hop.why({ path: 'b:1' }), repo.hop('why', 'b:1'))
    t.same((await hop.report()).states, repo.hop('report').states)
  })

  t.test('an unknown id is one clear error', async (t) => {
    for (const name of ['history', 'state', 'diff', 'graph', 'export'])
      t.equal((await failure(hopAt(repo)[name]({ state: 'A_nothing' }))).code, 'unknown_state')
    t.equal((await failure(hopAt(repo).compare({ states: ['A_nothing'] }))).code, 'unknown_state')
  })
})

t.test(
  "diff is the workspace as it is now, and applies byte for byte whatever Git's settings",
  async (t) => {
    const { repo } = setUp(t, { a: 'a\r\n', b: 'b\n', 'sub/[x]': '1\n', 'sub/x': '1\n' })
    repo.sh(
      'git config diff.noprefix true; git config color.ui always; git config diff.external false',
    )
    const { id, workspace } = propose(repo, 'rm b')
    workspace.write({
      a: Buffer.from('caf\xe9\r\nno end', 'latin1'),
      blob: '\0\x01',
      'sub/[x]': '2\n',
      'sub/x': '2\n',
    })
    const paths = (place, ...args) => place.hop('diff', ...args).files.map(({ path }) => path)
    const attempt = repo.hop('state', id).state.attemptId
    t.same(paths(repo, id), ['b'])
    t.same(paths(repo, id, attempt), ['a', 'blob', 'sub/[x]', 'sub/x'])
    t.same(paths(workspace.cd('sub'), '--', '[x]'), ['sub/[x]'])
    t.match(workspace.git('hop', 'diff', '--stat'), /^A {2}blob +binary$[^]*^5 files, \+4 -4$/m)
    assertRefused(t, repo.json('hop', 'diff'), 'no_attempt', 2)
    assertRefused(t, workspace.json('hop', 'diff', '--', '/'), 'outside_tree', 2)
    repo.sh(`git hop diff ${attempt} | git apply`)
    t.same(repo.picture(), workspace.picture())
  },
)
