// What the server does with its worktrees while no command runs.
import t from '../support/tap.js'
import { openRepository } from '../../src/git/repository/repository.js'
import { LocalStatusReader } from '../../src/worktree/status/local-status.js'
import { WorkingTreePool } from '../../src/worktree/status/working-tree-pool.js'
import { Sandbox } from '../support/sandbox.js'

const skip = process.platform !== 'linux' && 'it needs a write that inotify misses'

t.test('idle scans give way to a command, and go on where they stopped', { skip }, async (t) => {
  const pool = new WorkingTreePool(true)
  t.teardown(() => pool.forget())
  const reader = new LocalStatusReader(pool)
  const repos = [1, 2, 3].map(() => new Sandbox(t).repo({ a: 'old' }))
  const changeCounts = async () => {
    const counts = []
    for (const repo of repos) {
      const { differences } = await reader.status({
        repository: openRepository({ cwd: repo.root, env: repo.env }),
        tree: repo.git('rev-parse', 'HEAD^{tree}'),
        statCacheFile: repo.path('.git/stat-cache'),
        maxFileSize: 100,
      })
      counts.push(differences.length)
    }
    return counts
  }
  const idleFor = (worktrees: number) => pool.doIdleWork(() => worktrees-- > 0)

  await changeCounts()
  for (const repo of repos) repo.sh('ln a ../link; echo new >../link; rm ../link')
  t.same(await changeCounts(), [0, 0, 0], 'no watcher saw the writes')
  await idleFor(1)
  t.same(await changeCounts(), [1, 0, 0])
  await idleFor(2)
  t.same(await changeCounts(), [1, 1, 1])
})
