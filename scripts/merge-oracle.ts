// What `git merge` itself makes of two commits, beside what Hop makes of them.
import { execFileSync, spawnSync } from 'node:child_process'
import { mergeInProcess } from '../src/git/diff/merge-in-process.js'
import { mergeTrees } from '../src/git/diff/merge.js'
import type { Repository } from '../src/git/repository/repository.js'

/** A tree, or the paths in conflict. */
export type Outcome = { tree: string } | { conflicts: string[] }

export interface Comparison {
  byGit: Outcome
  byHop: Outcome
  /** libgit2 alone would have got it wrong, so the verifier's ruling was needed. */
  overruled: boolean
}

/** Overwrites the working tree of `repository`, which must be a scratch clone. */
export async function compareMerge(
  repository: Repository,
  [base, ours, theirs]: [base: string, ours: string, theirs: string],
): Promise<Comparison> {
  const options = { cwd: repository.root, env: repository.env, maxBuffer: 2 ** 30 }
  const git = (...args: string[]): string => execFileSync('git', args, options).toString('latin1')
  const trees = git('rev-parse', ...[base, ours, theirs].map((commit) => `${commit}^{tree}`))
  const [baseTree = '', ourTree = '', theirTree = ''] = trees.split('\n')
  git('checkout', '-q', '--force', '--detach', ours)
  git('clean', '-qffdx')

  const sides = { base: baseTree, ours: ourTree, theirs: theirTree }
  const own = await mergeInProcess(repository, sides)
  const { tree, conflicts } = await mergeTrees(repository, sides)
  const byHop = conflicts.length ? conflicted(conflicts.map(({ path }) => path)) : { tree }

  const identity = ['-c', 'user.name=Replay', '-c', 'user.email=replay@localhost']
  const merge = ['merge', '-q', '--no-commit', '--no-ff', theirs]
  const { status } = spawnSync('git', [...identity, ...merge], options)
  const unmerged = git('ls-files', '-u', '-z').split('\0').slice(0, -1)
  const byGit =
    status === 0
      ? { tree: git('write-tree').trim() }
      : conflicted(unmerged.map((record) => record.slice(record.indexOf('\t') + 1)))
  return { byGit, byHop, overruled: own !== (conflicts.length ? undefined : tree) }
}

/** Git names a file that it moves aside after the side that it came from: `name~HEAD`. */
function conflicted(paths: string[]): Outcome {
  return {
    conflicts: [...new Set(paths.map((path) => path.replace(/~(HEAD|\w{40}).*/, '')))].sort(),
  }
}
