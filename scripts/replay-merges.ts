// Replays the merges in a repository's history, and holds Hop's outcome to that of `git merge`.
// The repository is only read: the work is done in a scratch clone.
//
//   npx tsx scripts/replay-merges.ts REPOSITORY [MOST]
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { openRepository } from '../src/git/repository/repository.js'
import { gitText } from '../src/git/repository/run.js'
import { compareMerge } from './merge-oracle.js'

const [source, most = 'Infinity'] = process.argv.slice(2)
if (!source || !(Number(most) > 0)) {
  console.error('usage: tsx scripts/replay-merges.ts REPOSITORY [MOST]')
  process.exit(2)
}

const scratch = mkdtempSync(join(tmpdir(), 'hop-replay-'))
const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' }
const counts = { replayed: 0, conflicts: 0, overruled: 0, different: 0 }
try {
  const root = join(scratch, 'clone')
  execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', resolve(source), root])
  const repository = openRepository({ cwd: root, env })
  const merges = ['rev-list', '--all', '--parents', '--merges', '--max-parents=2']
  for (const line of (await gitText(repository, merges)).split('\n').filter(Boolean)) {
    if (counts.replayed >= Number(most)) break
    const [merge, ours = '', theirs = ''] = line.split(' ')
    const base = await gitText(repository, ['merge-base', '--all', ours, theirs], { expect: [1] })
    // A proposal has one base, and a merge with nothing on one side shows nothing.
    if (base.length !== 40 || base === ours || base === theirs) continue
    const { byGit, byHop, overruled } = await compareMerge(repository, [base, ours, theirs])
    counts.replayed++
    if ('conflicts' in byGit) counts.conflicts++
    if (overruled) counts.overruled++
    if (isDeepStrictEqual(byGit, byHop)) continue
    counts.different++
    console.log(`${merge}: Git ${JSON.stringify(byGit)}, Hop ${JSON.stringify(byHop)}`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
console.log(
  `${counts.replayed} merges replayed, ${counts.conflicts} of them conflicts; ` +
    `Git overruled libgit2 in ${counts.overruled}; ${counts.different} differ from 'git merge'`,
)
process.exitCode = counts.different > 0 ? 1 : 0
