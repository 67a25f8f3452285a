import t from '../../support/tap.js'
import { hopAt } from '../../support/hop-sdk.js'
import { assertRefused, assertSettled, propose, snapshot } from '../../support/landing.js'
import { hook, pushByHand, subjects, TOKEN, withRemote } from '../../support/remotes.js'
import { landTask } from '../../support/tasks.js'

t.test('it fast-forwards with no hook or check, and keeps edits', async (t) => {
  const { repo, clone } = withRemote(t)
  repo.hop('init')
  t.equal(repo.hop('pull').how, 'up_to_date')
  const commit = pushByHand(clone('other'), 'echo theirs > new')
  hook(repo, '.git/hooks/pre-commit', 'exit 1')
  repo.sh('git config hop.check false; echo mine >> b')
  t.match(repo.hop('pull'), { how: 'fast_forward', state: { commit, origin: 'remote' } })
  assertSettled(t, repo, ' M b')
})

t.test('an edit in the way refuses it, with nothing written', async (t) => {
  const { repo, clone } = withRemote(t)
  repo.write({ b: 'mine' }).hop('init')
  pushByHand(clone('other'), 'echo theirs > b')
  const before = snapshot(repo)
  assertRefused(t, repo.json('hop', 'pull'), 'path_in_the_way')
  t.same(snapshot(repo), before)
  repo.git('add', 'b')
  t.match(repo.json('hop', 'pull').error, { code: 'staged_changes', next: /the command again$/ })
})

t.test('a merge must pass the check, and is then published', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  const theirs = pushByHand(clone('other'), `sed -i 1d a; echo ${TOKEN} > public`)
  const { state } = await landTask(repo, 'echo last >> a')
  repo.git('config', 'hop.check', 'grep -q "line 1$" a')
  assertRefused(t, repo.json('hop', 'pull'), 'check_failed', 22)
  repo.git('config', 'hop.check', 'grep -q last a')
  t.match(repo.hop('pull', '--', 'true'), { how: 'merge', publication: { status: 'current' } })
  t.equal(remote.git('log', '-1', '--format=%P', 'main'), `${state.commit} ${theirs}`)
  t.match(repo.read('a'), /^line 2\n[^]*last\n$/)
  assertSettled(t, repo)
})

t.test('a conflict is reconciled in a workspace, and lands as a merge', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  const theirs = pushByHand(clone('other'), 'echo theirs > b')
  const { state } = await landTask(repo, 'echo ours > b')
  const conflict = repo.json('hop', 'pull')
  assertRefused(t, conflict, 'conflict', 20)
  const workspace = repo.cd(conflict.data.reconciliation.workspace).write({ b: 'both\n' })
  t.equal(workspace.hop('land', '--summary', 'Both', '--', 'true').publication.status, 'current')
  t.equal(remote.git('log', '-1', '--format=%P', 'main'), `${state.commit} ${theirs}`)
  assertSettled(t, repo)
})

t.test('an empty remote takes the first landing, and an empty clone pulls it', async (t) => {
  const { repo, clone } = withRemote(t, null)
  const other = clone('other')
  other.hop('init')
  assertRefused(t, other.json('hop', 'pull'), 'upstream_gone', 1)
  const { state, publication } = await landTask(repo, 'echo one > one')
  t.equal(publication.status, 'current')
  t.match(other.hop('pull'), { how: 'fast_forward', state: { commit: state.commit } })
  t.equal(other.read('one'), 'one\n')
  assertSettled(t, other)
})

t.test('unrelated histories are refused', async (t) => {
  const { repo, clone } = withRemote(t)
  repo.hop('init')
  clone('other').sh('git commit -q --amend -m Another; git push -qf')
  assertRefused(t, repo.json('hop', 'pull'), 'unrelated_histories')
})

t.test('shallow and partial clones pull and publish, through the SDK too', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  remote.git('config', 'uploadpack.allowFilter', 'true')
  for (const [name, option] of Object.entries({
    shallow: '--depth=1',
    partial: '--filter=blob:none',
  })) {
    const other = clone(name, option)
    pushByHand(repo, `echo ${name} >> b`)
    t.equal((await landTask(other, `echo ${name} >> a`)).publication.status, 'diverged')
    const hop = hopAt(other)
    await t.rejects(hop.push(), { code: 'diverged', exitCode: 23 })
    t.match(await hop.pull(), { how: 'merge', publication: { status: 'current' } })
    assertSettled(t, other)
  }
})

t.test('three clones landing through one remote end at the same commit', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  const clones = [repo, clone('second'), clone('third')]
  const everywhere = (argsOf) =>
    Promise.all(clones.map((each, n) => each.start('git', ['hop', '--json', ...argsOf(n)]).done))
  const tips = () => new Set([remote, ...clones].map((each) => each.git('rev-parse', 'main')))
  const landed: string[] = []
  for (const round of [0, 1]) {
    const ids = clones.map(
      (each, n) => propose(each, `sed -i '${n * 6 + round * 3 + 1}s/$/ edited/' a`).id,
    )
    for (const { stdout } of await everywhere((n) => ['land', ids[n]])) {
      const { state, publication } = JSON.parse(stdout).data
      t.match(publication.status, /^(current|diverged)$/)
      landed.push(state.commit)
    }
    t.same(
      (await everywhere(() => ['pull'])).map(({ status }) => status),
      [0, 0, 0],
    )
  }
  for (const each of [...clones, ...clones]) await hopAt(each).pull()

  t.equal(tips().size, 1)
  const history = remote.git('rev-list', 'main').split('\n')
  t.same(
    landed.filter((commit) => !history.includes(commit)),
    [],
    'nothing is lost',
  )
  t.equal(remote.git('show', 'main:a').match(/edited/g)?.length, 6)
  t.equal(subjects(remote).filter((subject) => subject === 'Change').length, 6)
  const moves = remote.git('reflog', '--format=%H', 'main').split('\n')
  const forced = moves.slice(1).filter((old, n) => remote.git('merge-base', old, moves[n]) !== old)
  t.same(forced, [], 'nothing is forced')
  for (const each of clones) assertSettled(t, each)
})
