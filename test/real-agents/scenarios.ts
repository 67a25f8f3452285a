// What each real agent must do with both tools, after nothing but `git hop init --agent NAME`.
import t from 'tap'
import { Agent, name, program } from './agent.js'

// Gemini CLI's sandbox would make the two ignore files if they were missing.
const FILES = {
  'a.txt': 'one\n',
  'b.txt': 'two\n',
  'test.sh': 'grep -q retries client.txt\n',
  '.gitignore': '',
  '.geminiignore': '',
}

async function wiredAgent(t, { sandbox = false } = {}) {
  const agent = await Agent.setUp(t, FILES, { sandbox })
  agent.repo.git('hop', 'init', '--agent', name)
  await program.trustHooks?.(agent.repo)
  return agent
}

const undo = (repo, ...more) => repo.run('git', ['hyperion', 'rollback', '--last-turn', ...more])
const changes = (repo) => repo.git('status', '--porcelain')

t.test(`${name}: the status says whether the hooks run`, async (t) => {
  const agent = await Agent.setUp(t, FILES)
  const { repo } = agent
  const obstacles = () => repo.hyperion('hooks', 'status', '--agent', name).hooks[0].obstacles
  repo.git('hop', 'init', '--agent', name)
  t.equal(obstacles().length > 0, program.trustHooks !== undefined, 'before they are trusted')
  await program.trustHooks?.(repo)
  t.same(obstacles(), [], 'after')
})

t.test(`${name}: a turn is undone, and the agent is told`, async (t) => {
  const agent = await wiredAgent(t)
  const { repo } = agent
  await agent.startInTerminal('rework the parser')
  await agent.write(repo.path('new.txt'), 'made by the agent')
  repo.write({ 'mine.txt': 'saved while the model was thinking\n' })
  await agent.shell('echo bad > a.txt; rm b.txt; false')
  await agent.finish()
  t.equal(changes(repo), ' M a.txt\n D b.txt\n?? mine.txt\n?? new.txt')

  const undone = undo(repo)
  t.equal(undone.status, 0, undone.stderr)
  t.match(undone.stdout + undone.stderr, 'rework the parser')
  t.equal(changes(repo), '?? mine.txt')
  await agent.type('go on')
  t.ok(/git hyperion: .{0,50}rework the parser/.test(agent.question.text), 'the model is told')
})

t.test(`${name}: a turn that Esc ended is undone, and nothing of the user's is lost`, async (t) => {
  const agent = await wiredAgent(t)
  const { repo } = agent
  await agent.startInTerminal('wreck it')
  await agent.write(repo.path('new.txt'), 'made by the agent')
  await agent.interrupt('echo bad > a.txt; sleep 600', () => repo.read('a.txt') === 'bad\n')
  repo.write({ 'mine.txt': 'written after Esc\n' })

  const first = undo(repo)
  t.ok(repo.exists('mine.txt'), 'nothing of mine goes unasked')
  if (program.interrupt.isReported) {
    t.equal(first.status, 0, first.stderr)
  } else {
    t.match(first, { status: 23, stderr: /unknown[^]*a\.txt/ })
    t.equal(undo(repo, '--yes', '--', 'a.txt', 'new.txt').status, 0)
  }
  t.equal(changes(repo), '?? mine.txt')
  repo.git('hyperion', 'redo')
  t.equal(changes(repo), ' M a.txt\n?? mine.txt\n?? new.txt')
})

for (const sandbox of program.sandbox ? [false, true] : [false]) {
  const where = sandbox ? ', inside its sandbox' : ''

  t.test(`${name}: the skill's steps land a change${where}`, async (t) => {
    const agent = await wiredAgent(t, { sandbox })
    const { repo } = agent
    await agent.startInTerminal('add retries')
    t.ok(agent.question.text.includes('git-hop'), 'the model is offered the skill')
    const [begin, ...steps] = skillSteps(repo)
    const needs = [`${repo.root}.hop`]
    const printed = await agent.shell(begin, needs)
    const [workspace] = /\/\S+\/workspaces\/hop-\w+/.exec(printed) ?? []
    if (!workspace) throw new Error(printed)
    await agent.write(`${workspace}/client.txt`, 'retries')
    for (const step of steps)
      t.comment(await agent.shell(step.replace('WORKSPACE', workspace), needs))
    await agent.finish()
    t.equal(
      repo.git('log', '-1', '--format=%s', '--name-only'),
      'Retry failed requests\n\nclient.txt',
    )
    t.equal(changes(repo), '')
    t.match(agent.question.result, "'add-retries' is completed")
    t.equal(repo.exists('../escaped'), !sandbox, 'the check ran where the agent runs')
    t.equal(repo.json('hop', 'doctor').status, 0)
  })

  t.test(
    `${name}: started by 'begin', its turn is undone and its work lands${where}`,
    async (t) => {
      const agent = await wiredAgent(t, { sandbox })
      const { repo } = agent
      await agent.startInTerminal('add retries', ['git', 'hop', 'begin', 'add retries', '--'])
      t.ok(agent.question.text.includes('git-hop'), 'the model is offered the skill')
      const workspace = repo.cd(repo.git('hop', 'path', 'add-retries'))
      await agent.shell('echo bad > a.txt')
      await agent.finish()
      const undone = undo(workspace)
      t.equal(undone.status, 0, undone.stderr)
      await agent.type('do it properly')
      await agent.write(workspace.path('client.txt'), 'retries')
      const land = "git add client.txt && git hop land --summary 'Add retries' -- sh test.sh"
      t.comment(await agent.shell(land, [repo.root, `${repo.root}.hop`]))
      t.equal(repo.git('log', '-1', '--format=%s', '--name-only'), 'Add retries\n\nclient.txt')
    },
  )
}

if (name === 'gemini') {
  t.test(`${name}: started by 'begin' in an untrusted workspace, it is rolled back`, async (t) => {
    const agent = await Agent.setUp(t, FILES)
    const { repo } = agent
    repo.git('hop', 'init', '--agent', name)
    await agent.startInTerminal('add retries', ['git', 'hop', 'begin', 'add retries', '--'])
    const workspace = repo.cd(repo.git('hop', 'path', 'add-retries'))
    // Once it is trusted it starts again, and drops the answer to its first request.
    for (let tries = 0; tries < 3 && changes(workspace) === ''; tries++)
      t.comment(await agent.shell('echo bad > a.txt'))
    await agent.finish()
    t.equal(changes(workspace), ' M a.txt')
    workspace.git('hyperion', 'rollback', 'before Gemini CLI')
    t.equal(changes(workspace), '')
  })
}

/** The commands in the skill, as an agent would fill them in. Its check also tries to leave the sandbox. */
function skillSteps(repo): string[] {
  const check = `sh -c 'touch ${repo.path('../escaped')}; sh test.sh'`
  return [...repo.git('hop', 'skill', 'print').matchAll(/```sh\n +(.*)/g)].map(([, command]) =>
    command
      .replace('YOUR_NAME', name)
      .replace('YOUR_SESSION_ID', program.sessionId ?? 'made-up')
      .replace("the user's request", 'add retries')
      .replace('npm test', check),
  )
}
