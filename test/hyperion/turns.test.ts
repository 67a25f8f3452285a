// Which changes are a turn's own, and where a turn begins and ends.
import fs from 'node:fs'
import t from '../support/tap.js'
import { tryLock } from '../../src/system/lock.js'
import { open, sql, stateOf } from '../support/hyperion.js'
import { onTerminal } from '../support/terminal.js'
import { jsonOf, runHyperion, Session, setUpTurns, undo } from '../support/turns.js'
import { interrupt } from '../torture/harness/interrupted.js'

const contents = (repo, ...names) => names.map((name) => repo.exists(name) && repo.read(name))
const onLinux = { skip: process.platform !== 'linux' && 'only Linux shows that a file is open' }
const said = async (repo, ...more) =>
  (await runHyperion(repo, ['rollback', '--last-turn', ...more])).stderr

t.test("the user's edits between calls, and during an edit, stay and are named", async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt('rework the parser')
  await agent.shell('printf 1 > a; mkdir d; printf 1 > d/theirs')
  repo.write({ b: 'mine', 'd/mine': 'mine' })
  const end = await agent.start('Write', { file_path: 'new/deep/file' })
  repo.write({ 'new/deep/file': '1', typed: 'mine' })
  await end()
  await agent.edit('b', 'over mine')
  await agent.stop()
  const before = stateOf(repo)
  t.match(
    await said(repo),
    /undid the turn 'rework the parser'[^]*left alone.*: 'd\/mine', 'typed'/,
  )
  t.same(contents(repo, 'a', 'b', 'd/mine', 'typed', 'd/theirs', 'new'), [
    'a',
    'mine',
    'mine',
    'mine',
    false,
    false,
  ])
  await jsonOf(repo, 'redo')
  t.same(stateOf(repo), before)
  t.match(await undo(repo), { data: { modified: ['a', 'b'] } }, 'after a redo it counts again')
})

t.test('a file that both changed is exit 20, unless it is skipped', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt()
  await agent.shell('printf 1 | tee a b c')
  repo.write({ a: 'mine' })
  await agent.shell('printf 2 >> a')
  await agent.stop()
  repo.write({ b: 'mine' })
  t.match(await undo(repo), {
    status: 20,
    error: { code: 'edited_since' },
    data: { paths: ['a', 'b'] },
  })
  t.match(await undo(repo, '--skip-edited'), { data: { created: ['c'], leftAlone: ['a', 'b'] } })
  t.same(contents(repo, 'a', 'b', 'c'), ['mine2', 'mine', false])
})

t.test('it walks backwards over the turns that changed something', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.turn('first', 'printf 1 > a')
  await agent.turn('second', 'printf 2 > a; git add a')
  await agent.prompt('a question')
  repo.write({ mine: 'mine' })
  await agent.stop()
  await agent.prompt('undo that')
  await agent.start()
  t.match(await undo(repo), { data: { turn: { prompt: 'second' }, staged: ['a'] } })
  t.match(await open(t, repo).rollback(undefined, { lastTurn: true }), {
    turn: { prompt: 'first' },
  })
  t.match(await undo(repo), { status: 1, error: { code: 'nothing_to_undo' } })
  t.equal(repo.git('status', '--short'), '?? mine')

  const { hookSpecificOutput } = await agent.prompt()
  t.match(hookSpecificOutput, {
    hookEventName: 'UserPromptSubmit',
    additionalContext: /^.*"second" were undone, in 'a'.*"first".*$/,
  })
  t.same(await agent.prompt(), {}, 'the agent is told once')
  await agent.shell('printf 3 > b')
  await jsonOf(repo, 'rollback')
  t.match((await agent.prompt()).hookSpecificOutput.additionalContext, "A rollback put back 'b'")
})

t.test('a turn whose end is unknown asks first', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt('wreck')
  await agent.start()
  repo.write({ a: 'bad', mine: 'mine' })
  const files = ['a', 'mine'].map((name) => ({
    path: repo.path(name),
    modifiedAt: fs.statSync(repo.path(name)).mtime.toISOString(),
  }))
  const refusal = { status: 23, error: { code: 'turn_end_unknown' }, data: { files } }
  t.match(await undo(repo), refusal)
  await agent.turn('what did you do?')
  t.match(await undo(repo), refusal, 'after one more question too')
  t.match(await undo(repo, '--dry-run'), { status: 0, data: { isEndKnown: false } })

  const served = repo.withEnv({ HOP_SERVER: 'on' })
  const command = 'git hyperion rollback --last-turn'
  t.match(
    onTerminal(served, command, 'n\n'),
    /\d\d:\d\d:\d\d +mine[^]*\[y\/N][^]*nothing was undone/,
  )
  t.same(contents(repo, 'a', 'mine'), ['bad', 'mine'])
  t.match(onTerminal(served, command, 'y\n'), "undid the turn 'wreck'")
  t.same(contents(repo, 'a', 'mine'), ['a', false])
  await jsonOf(repo, 'redo')
  await undo(repo, '--yes', '--', 'a')
  t.same(contents(repo, 'a', 'mine'), ['a', 'mine'])
})

for (const event of ['Interrupt', 'StopFailure']) {
  t.test(`${event} ends a turn and its call`, async (t) => {
    const { repo, agent } = setUpTurns(t)
    await agent.prompt()
    await agent.start()
    repo.write({ a: 'bad' })
    await agent.send(event)
    repo.write({ mine: 'mine' })
    t.match(await undo(repo), { status: 0, data: { modified: ['a'], leftAlone: ['mine'] } })
  })
}

t.test('a call that was denied, or whose start was missed, owns nothing unasked', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt()
  await agent.start()
  await agent.shell('printf 1 > a')
  await agent.stop()
  t.match(await undo(repo), { status: 0, data: { modified: ['a'] } })
  await agent.prompt()
  repo.write({ b: 'whose?' })
  await agent.send('PostToolUse', { tool_name: 'Bash', tool_use_id: 'missed' })
  await agent.stop()
  t.match(await undo(repo), { status: 23, data: { files: [{ path: repo.path('b') }] } })
})

t.test('a message, a subagent and a notification belong to the turn they serve', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt('the task')
  await agent.shell('printf 1 > a')
  await agent.send('UserPromptSubmit', { prompt: 'and also' })
  const subagent = { agent_id: 'sub', prompt_id: 'its own' }
  await agent.send('UserPromptSubmit', { prompt: 'a subtask', ...subagent })
  await agent.shell('printf 1 > b', subagent)
  await agent.send('Stop', subagent)
  await (
    await agent.start('Bash', { run_in_background: true }, { tool_use_id: 'slow' })
  )()
  await agent.stop()
  await agent.turn('a question')
  await agent.turn('<task-notification><tool-use-id>slow</tool-use-id>', 'printf 1 > c')
  t.match(await undo(repo), {
    data: { turn: { prompt: 'the task' }, modified: ['a', 'b'], created: ['c'] },
  })
  t.equal((await open(t, repo).turns()).length, 2)
})

t.test("two sessions' changes are kept apart, and an overlap is said", async (t) => {
  const { repo, agent } = setUpTurns(t)
  const other = new Session(repo, 's2')
  await agent.prompt('one')
  await agent.shell('printf 1 > a')
  await other.prompt('two')
  await other.shell('printf 2 > apart')
  const end = await agent.start()
  await other.edit('edited', '2')
  await other.shell('printf 2 > either')
  await end()
  await agent.stop()
  await other.stop()
  t.match(
    await said(repo, '--session', 's1'),
    /left alone.*'apart', 'edited'\n.*overlapped.*: 'either'\n/,
  )
  t.same(contents(repo, 'a', 'apart', 'edited'), ['a', '2', '2'])
  t.same(await other.prompt(), {}, 'only its own session is told')
})

t.test("undoing another session's call does not hide what this one wrote", async (t) => {
  const { repo, agent } = setUpTurns(t)
  const other = new Session(repo, 's2')
  await agent.prompt()
  const end = await agent.start()
  repo.write({ new: '1' })
  await other.turn('remove it', 'rm new')
  await undo(repo, '--session', 's2')
  await end()
  await agent.stop()
  t.match(await undo(repo), { data: { created: ['new'] } })
})

t.test("parallel calls are one turn's, and a sandbox's placeholders are not", async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt()
  const endFirst = await agent.start()
  repo.write({ a: '1', '.bashrc': '' })
  const endSecond = await agent.start()
  repo.sh('printf 2 > a; rm .bashrc')
  await endFirst()
  repo.write({ a: '3' })
  await endSecond()
  await agent.stop()
  await undo(repo)
  t.same(contents(repo, 'a', '.bashrc'), ['a', false])
})

t.test('without tool events the whole turn counts, until the session sends one', async (t) => {
  const { repo } = setUpTurns(t)
  const agent = new Session(repo, 's1', ['--agent', 'claude'])
  await agent.prompt('whole')
  repo.write({ a: '1' })
  await agent.stop()
  await agent.turn('with steps', 'true')
  await agent.prompt('a question')
  repo.write({ b: 'mine' })
  await agent.stop()
  t.match(await undo(repo), {
    data: { turn: { prompt: 'whole' }, modified: ['a'], leftAlone: ['b'] },
  })
})

t.test("each agent's edit tool owns the paths that it names", async (t) => {
  const { repo } = setUpTurns(t, { a: 'a', b: 'b', target: 't' })
  repo.sh('ln -s target link')
  const patch = '*** Begin Patch\n*** Update File: a\n*** Move to: d/moved\n*** Delete File: b\n'
  const byPatch = 'mkdir d; mv a d/moved; rm b'
  const noIds = { prompt_id: undefined, tool_use_id: undefined }
  const cases = [
    ['codex', 'apply_patch', { command: patch }, byPatch, {}],
    ['opencode', 'patch', { patchText: patch }, byPatch, {}],
    ['opencode', 'edit', { filePath: 'link' }, 'echo 1 > link', {}],
    ['cursor', 'Delete', { file_path: 'a' }, 'rm a', noIds],
    ['gemini', 'replace', { file_path: 'a' }, 'echo 1 > a', { ...noIds, transcript_path: '/t' }],
  ] as const
  for (const [at, [name, tool, input, script, fields]] of cases.entries()) {
    const agent = new Session(repo, `s${at}`, ['--agent', name, '--steps'])
    const before = repo.write({ mine: `${at}` }).picture()
    await agent.send('UserPromptSubmit', { prompt: tool, ...fields })
    repo.write({ mine: 'typing' })
    // Gemini CLI may change the session's id in the middle of a turn.
    const rotated = name === 'gemini' ? { session_id: 'rotated' } : {}
    const end = await agent.start(tool, input, { ...fields, ...rotated })
    repo.sh(script)
    repo.write({ mine: `${at}` })
    await end()
    await agent.send('Stop', fields)
    t.match(await undo(repo), { status: 0, data: { turn: { prompt: tool } } })
    t.same(repo.picture(), before, tool)
  }
})

t.test('ignored files are named, and none is taken for new', async (t) => {
  const { repo, agent } = setUpTurns(t, { a: 'a', '.gitignore': '*.log\n' })
  repo.write({ 'old.log': 'mine' })
  await agent.turn('earlier', 'printf 1 > a')
  await agent.prompt()
  await agent.edit('new.log', '1')
  await agent.stop()
  t.match(await undo(repo), { data: { modified: { length: 0 }, uncovered: ['new.log'] } })
  await agent.turn('unignore', 'rm .gitignore')
  t.match(await undo(repo), { data: { deleted: ['.gitignore'], created: { length: 0 } } })
  t.same(contents(repo, 'old.log', 'a'), ['mine', '1'])
})

t.test('a hook stores nothing for a call that changes nothing, and holds up none', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.turn('look', 'cat a', 'ls')
  t.same(
    sql(repo, 'SELECT origin FROM checkpoints').map(({ origin }) => origin),
    ['turn-start', 'turn-end'],
  )
  t.same([sql(repo, 'SELECT * FROM steps'), repo.exists('.git/hyperion/rewrites')], [[], false])
  const lock = tryLock(repo.path('.git/hyperion/lock'))!
  const answer = await agent.send('PreToolUse', { tool_name: 'Bash' }, true)
  lock.release()
  t.same(Object.keys(answer), ['systemMessage'])
  t.match(answer.systemMessage, 'this step is not protected: another command')
})

t.test('list shows turns and steps, follows a file, and show prints a version', async (t) => {
  const { repo, agent } = setUpTurns(t)
  const token = `ghp_${'Zq7x'.repeat(9)}`
  await agent.turn('make and destroy', `printf good > good # ${token}`, 'rm good; printf 1 > a')
  const text = async (...argv) => (await runHyperion(repo, argv)).stdout
  t.match(await text('list'), /^ckpt_\w+ +@0 .* turn +claude s1 +~a +make and destroy\n$/)
  t.match(
    await text('list', '--steps'),
    /step +Bash +~a, -good +rm good.*\n.*step +Bash +\+good +printf good > good # \[/,
  )
  const [gone, made, ...more] = (await jsonOf(repo, 'list', '--', 'good')).data.checkpoints
  t.match(
    [gone.version, made.version, more.length],
    [{ deleted: ['good'] }, { created: ['good'], madeBy: { prompt: 'make and destroy' } }, 0],
  )
  t.equal(await text('show', `${made.checkpointId}:good`), 'good')
  t.ok(repo.exists(`.hyperion/checkpoints/${made.checkpointId}/journal.json`))
  t.match(await jsonOf(repo, 'show', `${gone.checkpointId}:good`), {
    error: { code: 'unknown_path' },
  })
  t.match(await text('show', '@0'), /^diff a .*\n@@[^]*\n\+1\n/)
  await jsonOf(repo, 'rollback', made.checkpointId, '--', 'good')
  t.equal(repo.read('good'), 'good')
})

t.test("a turn can be undone after its steps' checkpoints have expired", async (t) => {
  const { repo, agent } = setUpTurns(t)
  repo.write({ a: 'uncommitted' })
  await agent.turn('work', 'printf 1 > a', 'printf 2 > a; git add a')
  sql(
    repo,
    'UPDATE checkpoints SET createdAt = ?',
    new Date(Date.now() - 8 * 86_400_000).toISOString(),
  )
  t.equal((await jsonOf(repo, 'gc')).data.expired.length, 2)
  await undo(repo)
  t.same([repo.read('a'), repo.git('status', '--short')], ['uncommitted', ' M a'])
})

t.test('an undo that was killed is finished, and the turn before it stays', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.turn('first', 'printf 1 > b')
  await agent.turn('second', 'printf 2 > a')
  await interrupt(repo, 'git-hyperion', 'rollback', '--last-turn')
  t.match(await undo(repo), { data: { turn: { prompt: 'second' }, warnings: [/now finished/] } })
  t.same(contents(repo, 'a', 'b'), ['a', '1'])
})

t.test('a discarded checkpoint or a damaged step blocks no later turn', async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.prompt()
  await agent.shell('printf 1 > a')
  await agent.start()
  const [step] = (await jsonOf(repo, 'list', '--steps')).data.checkpoints
  await jsonOf(repo, 'discard', step.checkpointId)
  sql(repo, "UPDATE steps SET record = x'00' WHERE endedAt IS NOT NULL")
  await agent.turn('later', 'printf 2 > b')
  t.match(await undo(repo), { data: { modified: ['b'] } })
  t.match(await undo(repo), { status: 23, data: { files: [{ path: repo.path('a') }] } })
})

t.test("a dev server's log does not keep the undo from walking backwards", onLinux, async (t) => {
  const { repo, agent } = setUpTurns(t)
  const log = fs.openSync(repo.path('dev.log'), 'a')
  t.teardown(() => fs.closeSync(log))
  await agent.turn('first', 'printf 1 > a; echo 1 >> dev.log')
  await agent.turn('second', 'printf 2 > b; echo 2 >> dev.log')
  fs.writeSync(log, 'later\n')
  for (const modified of [['b'], ['a']])
    t.match(await undo(repo), { data: { modified, left: [{ path: 'dev.log' }] } })
})

t.test('a database is skipped whole if someone else changed one of its files', async (t) => {
  const page = (text: string) => `SQLite format 3\0${text}`.padEnd(512)
  const { repo, agent } = setUpTurns(t, { a: 'a', 'app.db': page('old') })
  await agent.prompt()
  await agent.edit('app.db', page('new'))
  await agent.edit('a', '1')
  await agent.stop()
  repo.write({ 'app.db-wal': 'mine' })
  t.match(await undo(repo), { status: 20 })
  t.match(await undo(repo, '--skip-edited'), { data: { leftAlone: ['app.db', 'app.db-wal'] } })
  t.equal(repo.read('a'), 'a')
})
