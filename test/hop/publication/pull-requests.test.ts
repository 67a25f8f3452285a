import t from '../../support/tap.js'
import { pull } from '../../../src/hop/commands/pull.js'
import { unmergedTaskBranches } from '../../../src/hop/publication/open-branches.js'
import { projectOf } from '../../support/landing.js'
import { hook, pushByHand, withRemote } from '../../support/remotes.js'
import {
  failure,
  findings,
  landIn,
  landTask,
  reconcile,
  refreshIn,
  task,
} from '../../support/tasks.js'

const check = { command: ['true'] }

t.test(
  'a conflict resolved after a refresh reaches the branch as a merge, without force',
  async (t) => {
    const { repo, remote, clone } = withRemote(t)
    repo.git('config', 'hop.land', 'branch')
    hook(repo, '.git/hooks/pre-commit', 'sed -i s/edit/EDIT/ new; git add new')
    const workspace = await task(repo, 'echo mine > b; echo edit > new')
    const { name } = (await landIn(workspace)).branch
    workspace.sh('echo edit more > new')
    await landIn(workspace)
    repo.sh(
      `git switch -q ${name}; touch review; git add review; git commit -qm review; git switch -q main`,
    )
    const reviewed = repo.git('rev-parse', name)
    const theirs = pushByHand(clone('colleague'), 'echo theirs > b; touch other')
    await pull(await projectOf(repo))
    t.equal((await failure(refreshIn(workspace))).code, 'conflict')
    workspace.git('checkout', '--theirs', 'b')
    const { branch } = await landIn(workspace, check)
    t.equal(repo.git('log', '-1', '--format=%P', name), `${reviewed} ${theirs}`)
    t.equal(repo.git('diff', '--name-only', 'main', name), 'b\nnew\nreview')
    t.equal(repo.git('show', `${name}:b`, `${name}:new`), 'mine\nEDIT more')

    repo.git('push', '-q', 'origin', branch.name)
    workspace.sh('echo again > b')
    t.equal((await landIn(workspace, check)).publication.status, 'current')
    t.same([remote.git('show', `${name}:b`), repo.git('rev-parse', 'main')], ['again', theirs])

    const newer = pushByHand(repo.cd('../colleague'), 'echo newer > b')
    await pull(await projectOf(repo))
    workspace.sh('git commit -qam own; git merge main || :; echo all > b')
    await landIn(workspace, check)
    t.equal(remote.git('rev-parse', `${name}^2`), newer, "so does the agent's own merge")
    t.same(await findings(repo), [])
  },
)

t.test("a task's reconciliation goes to a branch, and a pull's to the local branch", async (t) => {
  const { repo, clone } = withRemote(t)
  const workspace = await task(repo, 'echo mine > b')
  await landTask(repo, 'echo landed > b')
  const { there } = await reconcile(workspace)
  repo.git('config', 'hop.land', 'branch')
  there.write({ b: 'both\n' })
  t.ok((await landIn(there, check)).branch)
  t.equal(repo.read('b'), 'landed\n')

  pushByHand(clone('colleague'), 'echo theirs > b')
  repo.write({ b: 'local\n' }).commit()
  const pulling = repo.cd(
    (await failure(pull(await projectOf(repo)))).data.reconciliation.workspace,
  )
  await landIn(pulling.write({ b: 'pulled\n' }), check)
  t.equal(repo.read('b'), 'pulled\n')
  t.ok((await landIn(pulling.write({ later: '' }), check)).branch, 'its later work does not')
})

t.test('a branch is listed until the upstream has it, in whatever way', async (t) => {
  const { repo, clone } = withRemote(t)
  repo.git('config', 'hop.land', 'branch')
  const ways = {
    merged: 'git merge -q --no-ff -m m $branch',
    rebased: 'git cherry-pick $branch; echo later > rebased',
    squashed: 'git merge -q --squash $branch; git commit -qm other; echo later > squashed',
    combined: 'git merge -q --squash $branch; touch more',
    open: ':',
  }
  const colleague = clone('colleague')
  const listed = async () => await unmergedTaskBranches(await projectOf(repo))
  const names = {}
  for (const way in ways) names[way] = (await landTask(repo, `echo 1 > ${way}`)).branch.name
  t.match(
    await listed(),
    Object.values(names).map((name) => ({ name, upstream: 'origin/main', pushed: true })),
  )
  for (const way in ways) pushByHand(colleague, `branch=origin/${names[way]}; ${ways[way]}`)
  repo.git('fetch', '-q')
  t.same(
    (await listed()).map(({ name }) => name),
    [names['open']],
  )
  await pull(await projectOf(repo))
  t.equal((await projectOf(repo)).taskBranches.lastPicks().length, 1, 'the others are remembered')
})

t.test("a proposal passes hop.check before 'git hop branch' takes it", async (t) => {
  const { repo } = withRemote(t)
  const workspace = await task(repo, 'touch broken')
  workspace.hop('propose', '--summary', 'Break it')
  repo.git('config', 'hop.check', 'test ! -e broken')
  t.equal(workspace.json('hop', 'branch', 'topic', '--push').error.code, 'check_failed')
})
