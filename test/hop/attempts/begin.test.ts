import fs from 'node:fs'
import t from '../../support/tap.js'
import { begin, finishTask, pathsOf, sql } from '../../support/attempts.js'
import { assertRefused, landed, setUp } from '../../support/landing.js'
import { Sandbox } from '../../support/sandbox.js'

t.test('begin sets up, stores the prompt and prints a detached worktree', async (t) => {
  const { repo } = setUp(t)
  const { stdout, stderr } = repo.run('git', ['hop', 'begin', '--agent', 'claude', 'add retries'])
  t.match(stdout, /^\/.*\/repo\.hop\/workspaces\/[^/\n]+\n$/)
  const ws = repo.cd(stdout.trim())
  t.same(ws.picture(), repo.picture())
  t.equal(ws.git('status', '--porcelain', '--branch'), '## HEAD (no branch)')
  const [prompt] = sql(repo, 'SELECT * FROM prompts JOIN states ON id = state_id')
  t.match(prompt, { text: 'add retries', agent: 'claude', id: /^P_/ })
  t.match(stderr, prompt.id)
  t.equal(repo.git('rev-parse', `refs/hop/states/${prompt.id}^`), repo.git('rev-parse', 'HEAD'))
  t.equal(repo.git('status', '--porcelain'), '')
})

t.test('begin says when the root has edits that the workspace lacks', async (t) => {
  const { repo } = setUp(t)
  const { ws, rootEdits, notes } = begin(repo.write({ b: 'mine\n' }))
  t.same([rootEdits, ws.read('b'), repo.read('b')], [['b'], 'b\n', 'mine\n'])
  t.match(notes, [/lacks .* 'b'/])
})

t.test('eight first prompts at once get eight workspaces and ports', async (t) => {
  const { repo } = setUp(t)
  const runs = await Promise.all(
    Array.from(
      { length: 8 },
      (_, n) => repo.start('git', ['hop', 'begin', '--json', `p${n}`]).done,
    ),
  )
  t.same(
    runs.filter(({ status }) => status !== 0),
    [],
  )
  const begun = runs.map(({ stdout }) => JSON.parse(stdout).data)
  t.equal(new Set(begun.map(({ workspace }) => workspace)).size, 8)
  t.same(
    begun.map(({ attempt }) => attempt.port).sort(),
    Array.from({ length: 8 }, (_, n) => 20_010 + 10 * n),
  )
  for (const { workspace } of begun) t.same(repo.cd(workspace).picture(), repo.picture())
  t.equal(sql(repo, "SELECT * FROM states WHERE kind = 'accepted'").length, 1)
})

t.test('begin works before the first commit, and on another branch', async (t) => {
  const repo = new Sandbox(t).repo()
  finishTask(repo, 'echo one >a')
  t.equal(repo.git('log', '--format=%s'), 'Change')
  repo.sh('git switch -qc side && echo two >a && git commit -qam two && git switch -q main')
  const { ws, prompt } = begin(repo, '--onto', 'side')
  t.same([ws.read('a'), prompt.branch, repo.read('a')], ['two\n', 'refs/heads/side', 'one\n'])
})

t.test('a session goes on in its attempt, and starts afresh after a landing', async (t) => {
  const { repo } = setUp(t)
  const first = begin(repo, '--session', 's', '--agent', 'claude')
  first.ws.write({ new: 'one\n' })
  t.not(begin(repo, '--session', 'other').attempt.id, first.attempt.id)
  const second = begin(repo, '--session', 's')
  t.same([second.workspace, second.task.id], [first.workspace, first.task.id])
  t.same(
    sql(repo, 'SELECT kind FROM states WHERE attempt_id = ? ORDER BY seq', first.attempt.id),
    ['prompt', 'checkpoint', 'prompt'].map((kind) => ({ kind })),
  )
  first.ws.hop('land', '--summary', 'Add new')
  const newest = landed(repo, 'echo theirs >c')
  const third = begin(repo, '--session', 's')
  t.not(third.task.id, first.task.id)
  t.same([third.prompt.baseId, third.prompt.agent], [newest.id, 'claude'])
  t.same(third.ws.picture(), repo.picture())
  t.match(sql(repo, 'SELECT * FROM attempts WHERE id = ?', first.attempt.id), [
    { status: 'completed', summary: 'Add new' },
  ])
})

t.test("a session's work since its landing is carried over to the newest state", async (t) => {
  const { repo } = setUp(t)
  const { ws } = begin(repo, '--session', 's')
  ws.write({ b: 'landed\n' }).hop('land', '--summary', 'First')
  ws.write({ later: 'later\n' })
  landed(repo, 'echo theirs >b')
  t.equal(begin(repo, '--session', 's').workspace, ws.root)
  t.same([ws.read('b'), ws.git('status', '--porcelain')], ['theirs\n', 'A  later'])
})

t.test('a follow-up shares the workspace, and a rival starts from exactly its state', async (t) => {
  const { repo } = setUp(t)
  const first = begin(repo)
  const { state } = first.ws.write({ one: '1\n' }).hop('checkpoint')
  first.ws.write({ two: '2\n' })
  const followUp = repo.hop('prompt', '--from', first.prompt.id, 'and more')
  t.equal(followUp.workspace, first.workspace)
  t.same(pathsOf(repo, followUp.prompt), ['a', 'b', 'c', 'one', 'two'])

  const rival = repo.hop('prompt', '--from', state.id.slice(0, 8), '--new-attempt', 'otherwise')
  t.equal(rival.task.id, first.task.id)
  t.not(rival.attempt.id, first.attempt.id)
  t.equal(repo.cd(rival.workspace).git('status', '--porcelain'), 'A  one')
  t.same(sql(repo, 'SELECT type, target_id FROM edges WHERE state_id = ?', rival.prompt.id), [
    { type: 'forks', target_id: state.id },
  ])
})

t.test('a prompt from an attempt that has ended opens a new one at its task', async (t) => {
  const { repo } = setUp(t)
  const { ws, task } = begin(repo)
  const { state } = ws.write({ draft: 'x\n' }).hop('cancel')
  const again = repo.hop('prompt', '--from', state.id, 'after all')
  t.same([again.task.id, repo.cd(again.workspace).read('draft')], [task.id, 'x\n'])
})

t.test('prompts are stored alike however they were saved', async (t) => {
  const { repo } = setUp(t)
  const text = "naïve $(x) '; --\nline two"
  const windows = `\ufeff\r\n${text.replace('\n', '\r\n')}\r\n`
  for (const input of [text, windows, Buffer.from(windows, 'utf16le')]) {
    repo.ok('git', ['hop', 'begin', '--session', 's', '--stdin'], input)
  }
  t.same(sql(repo, 'SELECT DISTINCT text FROM prompts'), [{ text }])
})

t.test(
  'text that is missing, empty, binary or too long is refused with nothing written',
  async (t) => {
    const { repo } = setUp(t)
    assertRefused(t, repo.json('hop', 'begin'), 'usage', 2)
    assertRefused(t, repo.json('hop', 'begin', '--stdin', 'two'), 'usage', 2)
    assertRefused(t, repo.json('hop', 'begin', ' \n'), 'empty_text', 2)
    assertRefused(t, repo.json('hop', 'begin', '--agent', 'a\nHop-State: x', 'p'), 'not_text', 2)
    assertRefused(t, repo.json('hop', 'begin', '--session', 's'.repeat(501), 'p'), 'too_long', 2)
    t.match(repo.run('git', ['hop', 'begin', '--stdin'], 'a\0b'), { status: 2, stderr: /NUL/ })
    t.match(repo.run('bash', ['-c', 'yes | git hop begin --stdin']), {
      status: 2,
      stderr: /1048576/,
    })
    t.notOk(repo.exists('.git/hop'))
    assertRefused(t, repo.json('hop', 'checkpoint'), 'not_initialized', 1)
    const { ws } = begin(repo)
    assertRefused(t, ws.json('hop', 'propose', '--summary', 's'.repeat(16_385)), 'too_long', 2)
  },
)

t.test('the attempt is found by subdirectory, id or HOP_STATE_ID, never by guess', async (t) => {
  const { repo } = setUp(t)
  const [one, two] = [begin(repo), begin(repo)]
  fs.mkdirSync(one.ws.path('deep'))
  const meant = (place, ...args) => place.hop('env', ...args).HOP_ATTEMPT_ID
  t.equal(meant(one.ws.cd('deep')), one.attempt.id)
  t.equal(meant(one.ws, two.attempt.id.slice(0, 9)), two.attempt.id)
  t.equal(meant(repo.withEnv({ HOP_STATE_ID: two.prompt.id })), two.attempt.id)
  t.equal(meant(one.ws.withEnv({ HOP_STATE_ID: two.prompt.id })), one.attempt.id)
  assertRefused(t, repo.json('hop', 'checkpoint'), 'no_attempt', 2)
  assertRefused(t, repo.json('hop', 'checkpoint', 'C_ffffffffffff'), 'unknown_state', 1)
  assertRefused(t, repo.json('hop', 'checkpoint', 'AT_'), 'ambiguous_id', 2)
})

t.test('env can be evaluated by a shell, whatever the names hold', async (t) => {
  const repo = new Sandbox(t).repo({ a: 'a\n' }, "it's $(a) repo")
  const { ws } = begin(repo, '--agent', "o'$(false)")
  t.equal(
    ws.sh('eval "$(git hop env)"; echo "$HOP_AGENT|$HOP_WORKSPACE|$HOP_ROOT"'),
    `o'$(false)|${ws.root}|${repo.root}`,
  )
})

t.test('a session keeps to its branch, and ports to their range', async (t) => {
  const { repo } = setUp(t)
  repo.sh('git branch side; git config hop.portBase 65510')
  t.equal(begin(repo, '--session', 's').attempt.port, 65_520)
  const other = repo.json('hop', 'begin', '--session', 's', '--onto', 'side', 'p')
  assertRefused(t, other, 'session_on_other_branch', 2)
  assertRefused(t, repo.json('hop', 'begin', 'p'), 'no_ports', 1)
})

t.test(
  'the commands give the same results through the server, killed between any two',
  async (t) => {
    const sandbox = new Sandbox(t, { server: true })
    const repo = sandbox.repo({ a: 'a\n' })
    for (const kills of [false, false, true]) {
      const { ws } = begin(repo)
      ws.sh('echo more >>a')
      for (const command of ['checkpoint', 'check -- true', 'propose --summary x', 'land']) {
        if (kills) sandbox.killServers()
        ws.hop(...command.split(' '))
      }
      ws.ok('git', ['hop', 'complete', '--summary', 'x', '--stdin'], 'the answer')
    }
    t.equal(repo.read('a'), 'a\nmore\nmore\nmore\n')
    t.same(sql(repo, 'SELECT answer FROM attempts'), Array(3).fill({ answer: 'the answer' }))
  },
)
