// libgit2's three-way merge. It walks every path that it is given, so it is given trees cut down to
// the paths that either side changed, and the result is grafted back.
//
// It starts no program, and so knows nothing of merge drivers or directory renames: before its
// result is relied on, Git must have agreed.
import { adapterFor } from '../backend/backend.js'
import { editTree, treeChanges } from '../objects/trees.js'
import { formatOfId } from '../repository/object-format.js'
import type { Repository } from '../repository/repository.js'
import type { MergeSides } from './merge.js'

/** The merged tree; undefined if libgit2 is not in use, finds a conflict, or lacks a blob. */
export async function mergeInProcess(
  repository: Repository,
  sides: MergeSides,
): Promise<string | undefined> {
  const { merge } = await adapterFor(repository)
  if (!merge) return undefined
  const [ourChanges, theirChanges] = await Promise.all([
    treeChanges(repository, sides.base, sides.ours),
    treeChanges(repository, sides.base, sides.theirs),
  ])
  if (ourChanges.length === 0) return sides.theirs
  const before = [...ourChanges, ...theirChanges].map(({ path, before }) => ({
    path,
    after: before,
  }))
  const base = await editTree(repository, formatOfId(sides.base).emptyTree, before)
  const [ours, theirs] = await Promise.all([
    editTree(repository, base, ourChanges),
    editTree(repository, base, theirChanges),
  ])
  const merged = await merge(base, ours, theirs)
  return merged && editTree(repository, sides.ours, await treeChanges(repository, ours, merged))
}
