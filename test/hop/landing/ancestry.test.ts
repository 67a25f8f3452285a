import t from '../../support/tap.js'
import { checkpoint } from '../../../src/hop/commands/checkpoint.js'
import { accept } from '../../../src/hop/commands/land.js'
import { restore } from '../../../src/hop/commands/restore.js'
import { sync } from '../../../src/hop/commands/sync.js'
import { projectOf } from '../../support/landing.js'
import { TOKEN, withRemote } from '../../support/remotes.js'
import {
  failure,
  findings,
  landIn,
  landTask,
  reconcile,
  refreshIn,
  task,
} from '../../support/tasks.js'

const { repo } = withRemote(t)
const parents = () => repo.git('log', '-1', '--format=%P').split(' ')
const check = { command: ['true'] }

/** Makes a branch that adds a file of its name, and returns its commit. */
function branch(name: string, script = `echo ${name} > ${name}`) {
  repo.sh(`git switch -qc ${name}; ${script}`)
  const commit = repo.commit(name)
  repo.git('switch', '-q', 'main')
  return commit
}

t.test("a merged branch is a parent, and the agent's own commits are squashed", async (t) => {
  const [main, published] = [repo.git('rev-parse', 'main'), branch('published')]
  repo.git('push', '-q', 'origin', 'published')
  const own = 'git commit -qm own --allow-empty'
  const workspace = await task(repo, `${own}; git merge -qm m published; ${own}`)
  t.equal((await landIn(workspace)).publication.status, 'current', 'the remote had that branch')
  t.same(parents(), [main, published])
  workspace.sh('echo more > b')
  await landIn(workspace)
  t.equal(parents().length, 1, 'once')
})

t.test('so is a fast-forward, and a merge that changes nothing', async (t) => {
  const [ahead, unwanted] = [branch('ahead'), branch('unwanted')]
  const { publication } = await landTask(
    repo,
    'git merge -q ahead; git merge -qm m -s ours unwanted',
  )
  t.same(parents().slice(1).sort(), [ahead, unwanted].sort())
  t.equal(publication.reason, 'own_commits', 'commits that no remote has are held')
})

t.test('the ancestry outlives a refresh, a reconciliation and a replay', async (t) => {
  const topic = branch('topic')
  const workspace = await task(repo, 'git merge -q --no-ff -m m topic; echo mine > b')
  await landTask(repo, 'echo 1 > other')
  await refreshIn(workspace)
  await landTask(repo, 'echo theirs > b')
  const { there } = await reconcile(workspace)
  there.write({ b: 'both\n' })
  await accept(await projectOf(there), { summary: 'Both', ...check })
  const mine = repo.write({ user: 'user\n' }).commit()
  await sync(await projectOf(repo))
  t.same([parents(), repo.read('topic')], [[mine, topic], 'topic\n'])
  t.same(await findings(repo), [])
})

t.test(
  'a merge that is unresolved is refused, and one that was taken back is no parent',
  async (t) => {
    branch('dropped', 'echo dropped > b')
    const workspace = await task(repo, 'echo mine > b; git commit -qam mine')
    const { state } = await checkpoint(await projectOf(workspace), {})
    workspace.sh('git merge dropped || :')
    t.match(await failure(landIn(workspace)), { code: 'markers_remain' })
    workspace.sh('echo both > b; git commit -qam merged')
    await restore(await projectOf(workspace), { checkpoint: state.id })
    await landIn(workspace)
    t.same([parents().length, repo.read('b')], [1, 'mine\n'])
  },
)

t.test(
  'a conflict that the agent resolved by merging or rebasing does not come back',
  async (t) => {
    const resolve = 'echo both > b; git add b'
    const ways = {
      merge: `git merge main || :; ${resolve}; git commit -qm merged`,
      rebase: `git rebase main || :; ${resolve}; GIT_EDITOR=: git rebase --continue`,
    }
    for (const [way, script] of Object.entries(ways)) {
      const workspace = await task(repo, 'echo own > b; git commit -qam own')
      await landTask(repo, `echo ${way} > b`)
      workspace.sh(script)
      await landTask(repo, `touch after-${way}`)
      if (way === 'rebase') await refreshIn(workspace)
      await landIn(workspace)
      t.same(
        [repo.read('b'), repo.exists(`after-${way}`), parents().length],
        ['both\n', true, 1],
        way,
      )
    }
    const squashing = await task(repo, 'touch squashed')
    await landTask(repo, 'touch unseen')
    squashing.git('reset', '--soft', 'main')
    await landIn(squashing)
    t.ok(repo.exists('unseen'), 'a soft reset merges nothing, and so reverts nothing')
    t.same(await findings(repo), [])
  },
)

t.test("Hop's private commits never become parents", async (t) => {
  const { state } = await checkpoint(await projectOf(await task(repo, 'echo x > rival')), {})
  await landTask(repo, `git merge -q --no-ff -m m ${state.commit}`)
  t.same([parents().length, repo.read('rival')], [1, 'x\n'])
})

t.test("the commits of a merged branch are scanned, since they may be the agent's", async (t) => {
  const side = `git switch -qc side; echo ${TOKEN} > b; git commit -qam add; echo gone > b; git commit -qam remove`
  const { publication } = await landTask(
    repo,
    `${side}; git switch -qd main; git merge -q --no-ff -m m side`,
  )
  t.equal(publication.reason, 'secret_detected')
})
