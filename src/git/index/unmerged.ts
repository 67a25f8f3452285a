// The stages by which an index records a conflict.
import type { TreePath } from '../../system/tree-path.js'
import { type Stage, stagesByPath } from '../diff/merge.js'
import { copyKeepingTime } from '../repository/draft-lock.js'
import { objectFormatOf, type Repository } from '../repository/repository.js'
import { git, gitRecords, nulTerminated } from '../repository/run.js'
import type { TreeEdit } from '../objects/trees.js'
import { indexFile } from './index-reader.js'
import { replaceIndex } from './replace-index.js'
import { indexInfo, WHOLE_INDEX } from './scratch-index.js'

export async function unmergedPaths(worktree: Repository): Promise<Map<TreePath, Stage[]>> {
  return stagesByPath(await gitRecords(worktree, ['ls-files', '--unmerged', '-z']))
}

/** Replaces the entries of these paths by their stages, as a merge that conflicts does. */
export function markUnmerged(
  worktree: Repository,
  conflicts: readonly { path: TreePath; stages: readonly Stage[] }[],
): Promise<void> {
  const format = objectFormatOf(worktree)
  const records = conflicts.flatMap(({ path, stages }) => [
    indexInfo(path, undefined, format),
    ...stages.map(({ mode, oid, number }) => `${mode.toString(8)} ${oid} ${number}\t${path}`),
  ])
  return updateIndex(worktree, records)
}

/** Replaces the stages of these paths by one entry each, as `git add` does. */
export function markResolved(worktree: Repository, edits: readonly TreeEdit[]): Promise<void> {
  const format = objectFormatOf(worktree)
  return updateIndex(
    worktree,
    edits.map(({ path, after }) => indexInfo(path, after, format)),
  )
}

async function updateIndex(worktree: Repository, records: string[]): Promise<void> {
  if (records.length === 0) return
  await replaceIndex(worktree, 'hop', {
    writeDraft: async (draft) => {
      copyKeepingTime(indexFile(worktree), draft)
      const options = { env: { GIT_INDEX_FILE: draft }, input: nulTerminated(records) }
      await git(worktree, [...WHOLE_INDEX, 'update-index', '-z', '--index-info'], options)
    },
  })
}
