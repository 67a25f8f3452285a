// Many of Git's merges in one process, for callers that only ask how each comes out.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathFromBytes, type TreePath } from '../../system/tree-path.js'
import { writePrivateCommit } from '../objects/commits.js'
import { readConfig } from '../repository/config.js'
import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'
import { type MergeSides, mergeStartsPrograms, mergeTrees } from './merge.js'

export interface MergeOutcome {
  /** The id of the merged tree. The tree itself may not have been stored. */
  tree: string
  /** The paths that are left unmerged. A conflict over a renamed directory may leave none. */
  unmerged: TreePath[]
}

export async function mergeMany(
  repository: Repository,
  merges: readonly MergeSides[],
): Promise<MergeOutcome[]> {
  if (merges.length === 0) return []
  // A program that a merge starts would share Git's input, and a blob that it fetches must be kept.
  if (mergeStartsPrograms(await readConfig(repository))) return mergeOneByOne(repository, merges)

  const output = await mergeWithoutStoring(repository, await commitLines(repository, merges))
  // For each merge Git writes a status, the tree, the unmerged paths, and an empty record.
  const outcomes = output.split('\0\0').slice(0, -1)
  if (outcomes.length !== merges.length) throw new Error('Git did not answer for every merge')
  return outcomes.map((outcome) => {
    const [, tree, ...unmerged] = outcome.split('\0') as TreePath[]
    return { tree: tree!, unmerged }
  })
}

async function mergeOneByOne(
  repository: Repository,
  merges: readonly MergeSides[],
): Promise<MergeOutcome[]> {
  const outcomes: MergeOutcome[] = []
  for (const sides of merges) {
    const { tree, conflicts } = await mergeTrees(repository, sides)
    const unmerged = conflicts.filter(({ stages }) => stages.length > 0).map(({ path }) => path)
    outcomes.push({ tree, unmerged })
  }
  return outcomes
}

/** Git 2.39 cannot be told the base, so each line names two commits whose only parent is that. */
async function commitLines(repository: Repository, merges: readonly MergeSides[]): Promise<string> {
  const written = new Map<string, string>()
  const commit = async (tree: string, ...parents: string[]): Promise<string> => {
    const key = [tree, ...parents].join()
    const message = parents.length > 0 ? 'side' : 'base'
    if (!written.has(key))
      written.set(key, await writePrivateCommit(repository, { tree, parents, message }, 0))
    return written.get(key)!
  }
  let lines = ''
  for (const sides of merges) {
    const base = await commit(sides.base)
    lines += `${await commit(sides.ours, base)} ${await commit(sides.theirs, base)}\n`
  }
  return lines
}

/** The merged files and trees go to a temporary folder, so none has to be synced or pruned. */
async function mergeWithoutStoring(repository: Repository, input: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'hop-merges-'))
  try {
    const quoted = repository.commonDir.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')
    mkdirSync(join(folder, 'info'))
    writeFileSync(join(folder, 'info', 'alternates'), `"${quoted}/objects"\n`)
    const args = ['-c', 'core.fsync=none', 'merge-tree', '--stdin', '--name-only', '--no-messages']
    const { stdout } = await git(repository, args, { input, env: { GIT_OBJECT_DIRECTORY: folder } })
    return pathFromBytes(stdout)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
