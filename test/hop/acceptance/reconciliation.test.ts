import t from '../../support/tap.js'
import { acceptInput } from '../../../src/hop/landing/accept-input.js'
import {
  assertRefused,
  assertSettled,
  landed,
  projectOf,
  propose,
  setUp,
  snapshot,
} from '../../support/landing.js'

t.test('a conflict opens a workspace, whose proposal needs no markers and a check', async (t) => {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo theirs > b; echo theirs >> c; echo fine > new')
  landed(repo, 'echo ours > b; rm c')
  const before = snapshot(repo)
  const conflict = repo.json('hop', 'land', id)
  assertRefused(t, conflict, 'conflict', 20)
  t.same(snapshot(repo), before)
  const { reconciliation, conflicts } = conflict.data
  t.match(reconciliation.prompt.id, /^P_/)
  t.same(conflicts, [
    { path: 'b', kind: 'contents' },
    { path: 'c', kind: 'modify/delete' },
  ])
  t.equal(repo.json('hop', 'land', id).data.reconciliation.workspace, reconciliation.workspace)

  const workspace = repo.cd(reconciliation.workspace)
  t.match(workspace.read('b'), /^<{7} .*\nours\n={7}\ntheirs\n>{7} /)
  assertRefused(
    t,
    workspace.json('hop', 'land', '--summary', 'Both', '--', 'true'),
    'markers_remain',
  )
  workspace.write({ b: 'both\n' }).git('rm', 'c')
  assertRefused(t, workspace.json('hop', 'land', '--summary', 'Both'), 'check_required')
  t.equal(workspace.json('hop', 'land', '--', 'false').status, 22)
  workspace.hop('check', '--', 'true')
  const { state } = workspace.hop('land')
  t.equal(state.origin, 'reconciliation')
  t.same([repo.read('b'), repo.read('new')], ['both\n', 'fine\n'])
  t.match(repo.hop('land', id), { alreadyLanded: true, state: { id: state.id } })
  assertSettled(t, repo)
})

t.test('a directory rename conflicts as Git says, though libgit2 merges it', async (t) => {
  const { repo } = setUp(t, { 'old/a': 'a\n', 'old/b': 'b\n' })
  const { id } = propose(repo, 'echo n > old/n')
  landed(repo, 'mv old new')
  t.match(repo.json('hop', 'land', id), { status: 20, data: { conflicts: [{ path: 'new/n' }] } })
})

t.test(
  "another's commit is fast-forwarded to, merged, or reconciled with its history",
  async (t) => {
    const { repo } = setUp(t)
    repo.sh('git worktree add -q --detach ../other')
    repo.hop('init')
    const project = await projectOf(repo)
    const take = async (files) => {
      const commit = repo.cd('../other').write(files).commit('theirs')
      const base = repo.git('merge-base', 'HEAD', commit)
      const [baseTree, tree] = [base, commit].map((each) => repo.git('rev-parse', `${each}^{tree}`))
      const input = { kind: 'remote', commit, baseTree, tree }
      const request = {
        branch: 'refs/heads/main',
        input,
        labels: { summary: 'Merge' },
        intoRoot: true,
      }
      return { commit, result: await acceptInput(project, request).catch((error) => error) }
    }
    t.equal((await take({ b: '1' })).commit, repo.git('rev-parse', 'HEAD'))
    landed(repo, 'echo ours > c')
    t.equal((await take({ b: '2' })).commit, repo.git('rev-parse', 'HEAD^2'))
    const { commit, result } = await take({ c: 'theirs' })
    const workspace = repo.cd(result.data.reconciliation.workspace).write({ c: 'both' })
    workspace.hop('land', '--summary', 'Merge', '--', 'true')
    t.equal(repo.git('rev-parse', 'HEAD^2'), commit)
    assertSettled(t, repo)
  },
)

function conflicted(t) {
  const { repo } = setUp(t)
  const { id } = propose(repo, 'echo mine > b')
  landed(repo, 'echo theirs > b')
  return { repo, id, ...repo.json('hop', 'land', id).data.reconciliation }
}

t.test('a rival of a reconciliation is one too', async (t) => {
  const { repo, id, prompt } = conflicted(t)
  const rival = repo.cd(repo.hop('prompt', '--from', prompt.id, '--new-attempt', 'p').workspace)
  assertRefused(t, rival.json('hop', 'land', '--summary', 'Both'), 'markers_remain')
  rival.write({ b: 'both\n' }).hop('land', '--summary', 'Both', '--', 'true')
  t.equal(repo.json('hop', 'land', id).data.alreadyLanded, true)
})

t.test('a check that has failed since it passed does not count for a reconciliation', async (t) => {
  const { repo, workspace } = conflicted(t)
  const there = repo.cd(workspace).write({ b: 'both\n' })
  const check = () => there.json('hop', 'check', '--', 'sh', '-c', 'mkdir "$HOME/once"').status
  t.same([check(), check()], [0, 22])
  assertRefused(t, there.json('hop', 'land', '--summary', 'Both'), 'check_required')
})
