import t from '../../support/tap.js'
import { checkCommands } from '../../../src/hop/checks/run-check.js'
import { uncheckedAmong } from '../../../src/hop/landing/unchecked.js'
import { assertRefused, projectOf, setUp } from '../../support/landing.js'
import { countRuns, landHere, proposals } from '../../support/queue.js'
import { pushByHand, subjects, withRemote } from '../../support/remotes.js'

t.test('hop.check always runs, and a command as well', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.git('config', 'hop.check', 'test ! -e broken')
  const [broken, good] = await proposals(repo, ['touch broken', 'touch good'])
  const refused = { code: 'check_failed' }
  t.has(await landHere(repo, broken, { command: ['true'] }), refused)
  t.has(await landHere(repo, good, { command: ['false'] }), refused)
  t.has(await landHere(repo, good, { command: ['true'] }), { evidence: { command: ['true'] } })
  t.same(subjects(remote), ['t1', 'first'])

  repo.git('config', 'hop.land', 'branch')
  t.has(await landHere(repo, broken, { command: ['true'] }), refused)

  repo.git('config', 'hop.check', 'npm test')
  const { config } = await projectOf(repo)
  for (const same of [[], ['npm', 'test'], ['sh', '-c', 'npm test']]) {
    t.same(checkCommands(config, same), [['sh', '-c', 'npm test']])
  }
})

t.test('an undo and a capture must pass hop.check', async (t) => {
  const { repo, remote } = withRemote(t)
  repo.git('config', 'hop.check', 'test ! -e caller || test -s lib')
  const ids = await proposals(repo, ['echo code > lib', 'touch caller'])
  for (const id of ids) await landHere(repo, id)
  assertRefused(t, repo.json('hop', 'undo', 't0'), 'check_failed', 22)
  assertRefused(t, repo.write({ lib: '' }).json('hop', 'capture'), 'check_failed', 22)
  t.same([subjects(repo), subjects(remote)], Array(2).fill(['t1', 't0', 'first']))
})

t.test('a replay is pushed only once it has passed hop.check', async (t) => {
  const { repo, remote, clone } = withRemote(t)
  const runs = countRuns(repo, 'test -e b')
  const other = clone('other')
  const replay = (id: string, script: string) => {
    repo.hop('accept', id)
    pushByHand(other, script)
    repo.git('pull', '-q')
    return repo.hop('sync').publication
  }
  const ids = await proposals(repo, ['touch f0', 'touch f1'])
  t.has(replay(ids[0], 'touch c'), { status: 'current' })
  t.has(replay(ids[1], 'rm b'), { status: 'held', reason: 'check_failed' })
  assertRefused(t, repo.json('hop', 'push'), 'check_failed')
  t.same([runs().length, subjects(remote)], [5, ['Theirs', 't0', 'Theirs', 'first']])
  repo.write({ b: '' }).commit('Mend')
  t.has(repo.hop('push').publication, { status: 'current' })
})

t.test("a check on a merged branch does not vouch for this one's undo", async (t) => {
  const { repo } = setUp(t)
  repo.git('branch', 'side')
  const [first, second] = await proposals(repo, ['touch f0', 'touch f1'])
  await landHere(repo, first)
  const undone = repo.hop('undo').state
  countRuns(repo)
  const checked = (await landHere(repo, second, { onto: 'side' })).state
  const merge = repo.commit('Stands for a merge')
  const unchecked = uncheckedAmong(await projectOf(repo), [merge, checked.commit, undone.commit])
  t.equal(unchecked?.id, undone.id)
})

t.test('a check that changed its copy satisfies no later gate', async (t) => {
  const { repo } = setUp(t)
  const [first, second] = await proposals(repo, ['echo 1 > b', 'echo 2 > b'])
  await landHere(repo, first)
  const workspace = repo.cd((await landHere(repo, second)).reconciliation.workspace)
  workspace.write({ b: 'broken\n' }).hop('check', '--', 'sh', '-c', 'echo good > b')
  assertRefused(t, workspace.json('hop', 'land', '--summary', 'Both'), 'check_required')
})
