import t from '../../support/tap.js'
import { failure, hopAt, working } from '../../support/hop-sdk.js'
import { assertSettled, setUp, snapshot } from '../../support/landing.js'
import { subjects, withRemote } from '../../support/remotes.js'

t.test('a busy checkout is left as it is, and catches up once it is free', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  repo.sh('git switch -qc side; echo side > b; git commit -qam side; git switch -q main')
  repo.write({ b: 'main\n' }).commit('main')
  const bystander = await working(repo, 'bystander')
  for (const [name, start, reason, end] of [
    ['staged', 'echo mine > c; git add c', 'staged_changes', 'git commit -qm mine'],
    ['branch', 'git switch -q side', 'other_branch', 'git switch -q main'],
    ['detached', 'git switch -q --detach', 'detached_head', 'git switch -q main'],
    ['merge', 'git merge side', 'operation_under_way', 'git merge --abort'],
    [
      'rebase',
      'git rebase side',
      'operation_under_way',
      'git add b; GIT_EDITOR=: git rebase --continue',
    ],
  ]) {
    await working(repo, name)
    repo.run('sh', ['-c', start])
    const before = snapshot(repo)
    const { sync } = await hop.land({ state: name, summary: name })
    t.match(sync, { status: 'blocked', reason, deferred: true }, name)
    await hop.checkpoint({ state: bystander.id })
    t.same(snapshot(repo), before)
    t.same((await hop.board()).branchesBehind, ['main'])
    repo.sh(end)
    await hop.checkpoint({ state: bystander.id })
    t.same([repo.read(name), subjects(repo)[0]], [`${name}\n`, name])
    assertSettled(t, repo)
  }
  await hop.accept({ state: bystander.id, summary: 'Later' })
  await hop.checkpoint({ state: bystander.id })
  t.notOk(repo.exists('bystander'), 'what is only accepted waits for sync, as before')
})

t.test('the agent is told, and nothing is pushed before the branch has it', async (t) => {
  const { repo, remote } = withRemote(t)
  const { ws } = await working(repo, 'tidy')
  repo.sh('echo mine > b; git add b')
  const { status, stderr } = ws.run('git', ['hop', 'land', '--summary', 'Tidy'])
  t.equal(status, 0)
  t.match(stderr, /is accepted[^]*checkout is busy: .*staged changes to 'b'\n.*nothing needs doing/)
  t.same(subjects(remote), ['first'])
  repo.git('reset', '-q')
  await hopAt(repo).sync()
  t.same(subjects(remote), ['Tidy', 'first'])
  assertSettled(t, repo, ' M b')
})

t.test('an edit in the way is still a refusal', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  await working(repo, 'tidy', { b: 'new\n', 'd/new': '' })
  await hop.propose({ state: 'tidy', summary: 'Tidy' })
  for (const [script, path] of [
    ['echo mine > b; git add b', 'b'],
    ['echo mine > b; git add b; echo b > b', 'b'],
    ['echo mine > c; git add c; echo mine > b', 'b'],
    ['echo mine > d; git add d; rm d', 'd'],
  ]) {
    repo.sh(script)
    const before = snapshot(repo)
    const refusal = { code: 'path_in_the_way', exitCode: 23, data: { paths: [path] } }
    t.match(await failure(hop.land({ state: 'tidy' })), refusal, script)
    t.same([snapshot(repo), (await hop.status()).unreceived], [before, []])
    repo.git('reset', '-q', '--hard')
  }
})

t.test('a checkout that cannot catch up keeps no agent from saving', async (t) => {
  const { repo } = setUp(t)
  const hop = hopAt(repo)
  await working(repo, 'tidy')
  repo.sh('echo mine > b; git add b')
  await hop.land({ state: 'tidy', summary: 'Tidy' })
  repo.sh('git commit -qm mine; git config commit.gpgSign true; git config gpg.program false')
  t.equal((await hop.checkpoint({ state: 'tidy' })).state.kind, 'checkpoint')
  await failure(hop.sync())
  repo.git('config', 'commit.gpgSign', 'false')
  await hop.sync()
  t.same(subjects(repo), ['Tidy', 'mine', 'first'])
})
