// Turns that commit, that move between worktrees, or that older releases recorded.
import t from '../support/tap.js'
import { closeStores } from '../../src/hyperion/open.js'
import { sql, stateOf } from '../support/hyperion.js'
import { jsonOf, runHyperion, Session, setUpTurns, undo } from '../support/turns.js'

const refsOf = (repo) =>
  repo.sh('git symbolic-ref HEAD; git for-each-ref refs/heads; git stash list --format=%H')

t.test("the printed commands take back a turn's commits, branches and stashes", async (t) => {
  const { repo, agent } = setUpTurns(t)
  repo.sh(`git branch "it's"; echo stashed > b; git stash -qm 'my stash'; echo mine > b`)
  const before = [stateOf(repo), refsOf(repo)]
  const scripts = [
    ['echo 1 > a; git commit -qam one', 'echo 2 > c; git add c; git commit -qm two'],
    ['git commit -q --amend -am again'],
    [`git branch -qD "it's"`, 'git stash drop -q'],
    ['git switch -qc topic', 'echo 1 > a; git commit -qam one'],
    ['git switch -q --detach; git commit -qam detached'],
  ]
  for (const commands of scripts) {
    await agent.turn('work', ...commands)
    const refs = refsOf.bind(null, repo)
    const head = repo.git('rev-parse', 'HEAD')
    const { data } = await undo(repo)
    t.equal(repo.git('rev-parse', 'HEAD'), head, 'the undo moves nothing')
    for (const { command } of data.commands) repo.sh(command)
    t.same([stateOf(repo), refs()], before, commands.join('; '))
  }
})

t.test("others' commits block nothing, and no command drops them", async (t) => {
  const { repo, agent } = setUpTurns(t)
  await agent.turn('edit', 'printf 1 > a')
  repo.commit('the user commits it')
  t.match(await undo(repo), { status: 0, data: { modified: ['a'], commands: { length: 0 } } })
  repo.commit('and its undo')
  await agent.turn('commit', 'printf 2 > a; git commit -qam theirs')
  repo.write({ b: 'mine' }).commit('mine')
  const { stderr } = await runHyperion(repo, ['rollback', '--last-turn'])
  repo.withEnv({ GIT_EDITOR: 'true' }).sh(/git revert.*/.exec(stderr)![0])
  t.same([repo.read('a'), repo.read('b'), repo.git('status', '--short')], ['a', 'mine', ''])
})

t.test("a landing or a rollback during a call is not the call's", async (t) => {
  const { repo, agent } = setUpTurns(t)
  const workspace = repo.cd(repo.hop('begin', 'another task').workspace)
  const { checkpointId } = (await jsonOf(repo, 'checkpoint')).data
  repo.write({ b: 'to be rolled back' })
  await agent.prompt()
  const end = await agent.start()
  await jsonOf(repo, 'rollback', checkpointId)
  repo.write({ a: 'bad' })
  workspace.write({ 'd/landed': '1' }).hop('land', '--summary', 'Land')
  await end()
  await agent.stop()
  t.match(await undo(repo), {
    data: { modified: ['a'], leftAlone: ['b', 'd/landed'], commands: { length: 0 } },
  })
  t.equal(repo.git('status', '--short'), '')
})

t.test('a turn is followed into a subdirectory, a submodule and another worktree', async (t) => {
  const { sandbox, repo, agent } = setUpTurns(t, { 'd/a': 'a' })
  const unrelated = sandbox.repo({ s: 's' }, 'lib')
  repo.sh('git submodule -q add ../lib lib; git commit -qm lib; git worktree add -q ../linked')
  const linked = repo.cd('../linked')
  const pictures = () => [repo.picture(), linked.picture()]
  const before = pictures()
  await agent.prompt('everywhere')
  for (const directory of ['d', 'lib', '../linked']) {
    agent.place = repo.cd(directory)
    await agent.shell('echo 1 > new')
  }
  await agent.edit('s', 'not followed', unrelated)
  await agent.stop()
  const after = pictures()
  t.notOk(unrelated.exists('.git/hyperion'))

  linked.write({ new: 'mine' })
  t.match(await undo(repo), { status: 20 })
  t.same(repo.picture(), after[0], 'no worktree is touched unless all can be')
  linked.write({ new: '1\n' })
  for (const place of [repo, linked]) {
    t.match(await undo(place), {
      data: { turn: { prompt: 'everywhere' }, elsewhere: { length: 1 } },
    })
    t.same(pictures(), before)
    await jsonOf(place, 'redo')
    t.same(pictures(), after)
  }
})

t.test("a session's attempt, and its tools' paths, select a workspace", async (t) => {
  const { repo } = setUpTurns(t)
  const codex = new Session(repo, 's1', ['--agent', 'codex', '--steps'])
  const workspace = repo.cd(repo.hop('begin', '--session', 's1', 'a task').workspace)
  const other = new Session(repo, 's2', ['--agent', 'gemini', '--steps'])
  const unseen = async (agent: Session) => {
    const end = await agent.start()
    workspace.write({ a: 'bad' })
    await end()
  }
  const ways = [
    [codex, () => unseen(codex)],
    [other, () => other.edit('a', 'bad', workspace)],
    [other, () => other.shell(`cd ${workspace.root} && echo bad > a; echo typed > "$OLDPWD/mine"`)],
    [other, () => other.shell(`echo bad > '${workspace.path('a')}'`)],
  ] as const
  for (const [agent, work] of ways) {
    await agent.prompt()
    await work()
    await agent.stop()
    t.match(await undo(repo), { data: { elsewhere: [{ root: workspace.root, modified: ['a'] }] } })
  }
  t.ok(repo.exists('mine'), 'a command in the workspace does not own the checkout')

  await codex.turn('earlier', 'printf 1 > b')
  await codex.prompt('landed')
  await unseen(codex)
  await codex.stop()
  workspace.hop('land', '--summary', 'Land')
  workspace.hop('complete')
  t.match(await undo(repo), { data: { turn: { prompt: 'landed' }, gone: [workspace.root] } })
  t.match(await undo(repo), { data: { turn: { prompt: 'earlier' } } })
})

t.test('turns that a store of format 2 holds are undone', async (t) => {
  const { repo } = setUpTurns(t)
  const agent = new Session(repo, 's1', ['--agent', 'claude'])
  for (const name of ['a', 'b', 'interrupted', 'last']) {
    await agent.prompt(name)
    repo.write({ [name]: '1' })
    if (name !== 'interrupted') await agent.stop()
  }
  await closeStores()
  for (const statement of [
    'DROP TABLE steps',
    'DROP TABLE turns',
    'DROP INDEX turn_starts',
    'PRAGMA user_version = 2',
  ])
    sql(repo, statement)
  t.match(await undo(repo), { data: { created: ['last'] } })
  t.match(await undo(repo), { status: 23 })
  t.match(await undo(repo, '--yes'), { data: { created: ['interrupted'] } })
  t.match(await undo(repo), { data: { modified: ['b'] } })
  t.match(await undo(repo), { data: { modified: ['a'] } })
})

t.test("what a refresh brings into a workspace is not the turn's", async (t) => {
  const { repo, agent } = setUpTurns(t)
  agent.place = repo.cd(repo.hop('begin', 'a task').workspace)
  repo.write({ b: 'newer' }).commit()
  await agent.turn('refresh', 'printf 1 > a', 'git hop refresh')
  const [undone] = (await undo(repo)).data.elsewhere
  t.same([undone.modified, undone.commands], [['a'], []])
  t.equal(agent.place.git('status', '--short'), '')
})
