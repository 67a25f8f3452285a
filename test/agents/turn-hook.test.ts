// Each payload has the fields that its agent documents. `fire` sends one to the command as it was
// installed, and `hook` runs that command in this process.
import fs from 'node:fs'
import { join } from 'node:path'
import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'
import { jsonOf, runHyperion, setUpTurns, undo } from '../support/turns.js'

const common = (cwd) => ({ session_id: 's1', transcript_path: '/tmp/transcript.jsonl', cwd })
const codex = (cwd) => ({
  ...common(cwd),
  transcript_path: null,
  turn_id: 't1',
  model: 'm',
  permission_mode: 'default',
})
const gemini = (cwd) => ({ ...common(cwd), timestamp: '2026-01-01T00:00:00Z' })
const cursor = (cwd) => ({
  conversation_id: 's1',
  generation_id: 'g1',
  cursor_version: '3.7.0',
  workspace_roots: [cwd],
  transcript_path: null,
})
const PAYLOADS = {
  claude: (cwd, prompt) => [
    { ...common(cwd), hook_event_name: 'UserPromptSubmit', permission_mode: 'default', prompt },
    {
      ...common(cwd),
      hook_event_name: 'Stop',
      stop_hook_active: false,
      last_assistant_message: 'ok',
    },
  ],
  codex: (cwd, prompt) => [
    { ...codex(cwd), hook_event_name: 'UserPromptSubmit', prompt },
    {
      ...codex(cwd),
      hook_event_name: 'Stop',
      stop_hook_active: false,
      last_assistant_message: null,
    },
  ],
  gemini: (cwd, prompt) => [
    { ...gemini(cwd), hook_event_name: 'BeforeAgent', prompt },
    {
      ...gemini(cwd),
      hook_event_name: 'AfterAgent',
      prompt,
      prompt_response: 'ok',
      stop_hook_active: false,
    },
  ],
  cursor: (cwd, prompt) => [
    { ...cursor(cwd), hook_event_name: 'beforeSubmitPrompt', prompt, attachments: [] },
    { ...cursor(cwd), hook_event_name: 'stop', status: 'completed', loop_count: 0 },
  ],
}

const SHELL_EVENTS = {
  claude: ['PreToolUse', 'PostToolUseFailure', 'Bash'],
  codex: ['PreToolUse', 'PostToolUse', 'Bash'],
  gemini: ['BeforeTool', 'AfterTool', 'run_shell_command'],
  cursor: ['preToolUse', 'postToolUse', 'Shell'],
}

function install(place, agent, ...more) {
  const [{ file }] = place.hyperion('hooks', 'install', '--agent', agent, ...more).hooks
  const [[entry]] = Object.values(JSON.parse(fs.readFileSync(file, 'utf8')).hooks)
  return (entry.hooks?.[0] ?? entry).command
}
function fire(place, command, payload) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload)
  const ran = place.run('/bin/sh', ['-c', command], input)
  // A busy machine may be slow to start the server.
  return { ...ran, stderr: ran.stderr.replace(/^waiting for the server.*\n/, '') }
}
const hook = (place, agent, payload) =>
  runHyperion(place, ['hook', '--agent', agent], JSON.stringify(payload))
const checkpoints = (repo) => repo.hyperion('list').checkpoints

for (const [agent, payloads] of Object.entries(PAYLOADS)) {
  // What differs without the server is the same for every agent.
  for (const server of agent === 'claude' ? [false, true] : [true]) {
    t.test(`${agent}: a turn is undone, ${server ? 'with' : 'without'} the server`, async (t) => {
      const repo = new Sandbox(t, { server }).repo({ 'src/a.txt': 'a', 'b.txt': 'b' })
      // The hooks that earlier releases installed send no tool events.
      const command = install(repo, agent).replace(' --steps', server ? '$&' : '')
      const [start, end] = payloads(repo.path('src'), 'tidy up\nthe code')
      const quiet = (text) => ({ status: 0, stdout: agent === 'cursor' ? text : '', stderr: '' })
      t.same(fire(repo, command, start), quiet('{"continue":true}\n'))
      t.same(fire(repo, command, start), quiet('{"continue":true}\n'))
      const [before, after, tool] = SHELL_EVENTS[agent]
      const call = { ...start, tool_name: tool, tool_input: { command: 'wreck' } }
      const send = (event) =>
        t.same(fire(repo, command, { ...call, hook_event_name: event }), quiet('{}\n'))
      if (server) send(before)
      repo.sh('echo wrecked > src/a.txt; touch junk')
      if (server) send(after)
      t.same(fire(repo, command, end), quiet('{}\n'))
      t.same(fire(repo, command, end), quiet('{}\n'))
      const taken = checkpoints(repo)
      t.equal(taken.length, 2)
      t.match(
        taken.find(({ origin }) => origin === 'turn-start'),
        { label: 'tidy up the code', agent, session: 's1' },
      )

      repo.write({ 'b.txt': 'mine' }).hyperion('rollback', '--last-turn')
      t.same(
        [repo.read('src/a.txt'), repo.exists('junk'), repo.read('b.txt')],
        ['a', false, 'mine'],
      )
    })
  }

  t.test(`${agent}: a failure is told to the user, and never blocks`, async (t) => {
    const sandbox = new Sandbox(t)
    const nowhere = sandbox.at(sandbox.env.HOME)
    const command = install(nowhere, agent, '--global')
    const [start] = payloads(nowhere.root, 'hello')
    const failures = [
      [command, start, /not in a Git working tree/],
      [command, '{"prompt": "private', /not a JSON object/],
      [command, { ...start, prompt: 'x'.repeat(17 * 2 ** 20) }, /not protected/],
      [command.replace("/git-hyperion'", "/gone/git-hyperion'"), start, /did not run|Cannot find/],
      [command.replace(process.execPath, '/gone/node'), start, /did not run|\/gone\/node/],
    ]
    for (const [line, payload, told] of failures) {
      const { status, stdout, stderr } = fire(nowhere, line, payload)
      t.equal(status, agent === 'cursor' ? 1 : 0)
      if (agent !== 'cursor') t.same(Object.keys(JSON.parse(stdout)), ['systemMessage'])
      t.match(agent === 'cursor' ? stderr : JSON.parse(stdout).systemMessage, told)
      t.notMatch(stdout + stderr, 'private')
    }
  })
}

t.test("Cursor, running its own hook and Claude Code's at once from ~/.cursor", async (t) => {
  const sandbox = new Sandbox(t)
  const repos = ['one', 'two'].map((name) => sandbox.repo({ 'a.txt': 'a' }, name))
  const commands = ['cursor', 'claude'].map((agent) => install(repos[0], agent, '--global'))
  const [start] = PAYLOADS.cursor('', 'both')
  const payload = JSON.stringify({ ...start, workspace_roots: repos.map(({ root }) => root) })
  const running = commands.map((line) =>
    sandbox.at(join(sandbox.env.HOME, '.cursor')).start('sh', ['-c', line]),
  )
  for (const { child } of running) child.stdin.end(payload)
  for (const { done } of running) t.match(await done, { status: 0, stdout: '{"continue":true}' })
  for (const repo of repos)
    t.same(
      checkpoints(repo).map(({ agent }) => agent),
      ['cursor'],
    )
})

t.test('a credential is redacted wherever the label cuts it', async (t) => {
  const { repo, agent } = setUpTurns(t)
  const token = `ghp_${'Zq7x'.repeat(9)}`
  for (const words of [0, 18, 22, 23])
    await agent.prompt(`${'word '.repeat(words)}${token} ${'more '.repeat(99)}`)
  const { checkpoints } = (await jsonOf(repo, 'list')).data
  t.equal(checkpoints.length, 4)
  t.notMatch(JSON.stringify(checkpoints), 'ghp_')
})

t.test('a file that is too large to protect is named', async (t) => {
  const { repo } = setUpTurns(t)
  repo.write({ 'big.bin': Buffer.alloc(4096) }).git('config', 'hyperion.maxFileSize', '1k')
  const { stdout } = await hook(repo, 'claude', PAYLOADS.claude(repo.root, 'hi')[0])
  t.match(JSON.parse(stdout).systemMessage, "'big.bin'")
})

/** How each agent says which turn an event belongs to, and that a turn stops a second time. */
const TURN_FIELDS = {
  claude: (turn, again) => ({ prompt_id: turn, stop_hook_active: again }),
  codex: (turn, again) => ({ turn_id: turn, stop_hook_active: again }),
  gemini: (_, again) => ({ stop_hook_active: again }),
  cursor: (_, again) => ({ loop_count: Number(again) }),
}

for (const [agent, fields] of Object.entries(TURN_FIELDS)) {
  const setUp = (t) => {
    const { repo } = setUpTurns(t)
    const send = async (event: number, turn: string, again = false) => {
      const payload = { ...PAYLOADS[agent](repo.root, 'go')[event], ...fields(turn, again) }
      t.equal((await hook(repo, agent, payload)).status, 0)
    }
    const refuses = async (when: string) => {
      const before = repo.picture()
      const { status, error } = await undo(repo)
      t.same([status, error?.code, repo.picture()], [23, 'turn_not_recorded', before], when)
    }
    return { repo, refuses, start: send.bind(null, 0), end: send.bind(null, 1) }
  }

  t.test(`${agent}: a turn whose start was not recorded is known not to be`, async (t) => {
    const { repo, refuses, start, end } = setUp(t)
    await end('first')
    await refuses('as the first on record')
    await start('second')
    repo.write({ a: 'second' })
    await end('second')
    repo.write({ b: 'third' })
    await end('third')
    await refuses('after a whole turn')
    repo.write({ b: 'third, going on' })
    await end('third', true)
    await start('undo that')
    await refuses('when it has stopped twice, and the agent is asked to undo it')
  })

  t.test(`${agent}: a turn that stops twice is undone whole`, async (t) => {
    const { repo, refuses, start, end } = setUp(t)
    await start('first')
    repo.write({ a: 'first' })
    await end('first')
    repo.write({ b: 'going on' })
    await end('first', true)
    t.same((await undo(repo)).data.modified, ['a', 'b'])
    if (!['claude', 'codex'].includes(agent)) return
    await start('interrupted')
    repo.write({ a: 'interrupted' })
    await end('unrecorded')
    await refuses('its id tells a turn from an interrupted one before it')
  })
}

t.test("a session's workspace is followed even if Git does not list it", async (t) => {
  const { repo, agent } = setUpTurns(t)
  // As if it had been made in Claude Code's sandbox.
  const workspace = repo.cd(repo.hop('begin', '--session', 's1', 'a task').workspace)
  workspace.write({ '.git': workspace.read('.git').replace('/worktrees/', '/hop-worktrees/') })
  fs.renameSync(repo.path('.git/worktrees'), repo.path('.git/hop-worktrees'))
  await agent.prompt()
  const end = await agent.start()
  workspace.write({ a: 'bad' })
  await end()
  await agent.stop()
  t.match(await undo(repo), { data: { elsewhere: [{ root: workspace.root, modified: ['a'] }] } })
})
