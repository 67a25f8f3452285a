// libgit2's three-way merge. It walks every path that it is given, so it is given trees cut down to
// the paths that either side changed, and the result is grafted back.
//
// It starts no program, and so knows nothing of merge drivers or directory renames: before its
// result is relied on, Git must have agreed.
import { EMPTY_TREE } from '../objects/entry.js'
import type { MergeSides } from './merge.js'
import {
  type Callback,
  native,
  type NativeOid,
  type NativeRepository,
  nodegit,
  openLibrary,
} from '../objects/nodegit.js'
import type { Repository } from '../repository/repository.js'
import { lookUpTree, type NativeTree } from '../objects/tree-writer.js'
import { editTree, treeChanges } from '../objects/trees.js'

interface NativeIndex {
  hasConflicts(): number
  writeTreeTo(repository: NativeRepository, done: Callback<NativeOid>): void
}

interface Binding {
  Merge: {
    trees(
      repository: NativeRepository,
      base: NativeTree,
      ours: NativeTree,
      theirs: NativeTree,
      options: null,
      done: Callback<NativeIndex>,
    ): void
  }
}

/** The merged tree; undefined if libgit2 finds a conflict, or lacks a blob that it needs. */
export async function mergeInProcess(
  repository: Repository,
  sides: MergeSides,
): Promise<string | undefined> {
  const [ourChanges, theirChanges] = await Promise.all([
    treeChanges(repository, sides.base, sides.ours),
    treeChanges(repository, sides.base, sides.theirs),
  ])
  if (ourChanges.length === 0) return sides.theirs
  const before = [...ourChanges, ...theirChanges].map(({ path, before }) => ({
    path,
    after: before,
  }))
  const base = await editTree(repository, EMPTY_TREE, before)
  const [ours, theirs] = await Promise.all([
    editTree(repository, base, ourChanges),
    editTree(repository, base, theirChanges),
  ])
  const merged = await mergeWhole(repository, { base, ours, theirs })
  return merged && editTree(repository, sides.ours, await treeChanges(repository, ours, merged))
}

async function mergeWhole(location: Repository, sides: MergeSides): Promise<string | undefined> {
  const { repository } = await openLibrary(location)
  const { Merge } = nodegit<Binding>()
  const [base, ours, theirs] = await Promise.all([
    lookUpTree(repository, sides.base),
    lookUpTree(repository, sides.ours),
    lookUpTree(repository, sides.theirs),
  ])
  try {
    const index = await native<NativeIndex>((done) =>
      Merge.trees(repository, base, ours, theirs, null, done),
    )
    if (index.hasConflicts()) return undefined
    return (await native<NativeOid>((done) => index.writeTreeTo(repository, done))).tostrS()
  } catch {
    // As in a partial clone. Git is asked next, and says what is wrong if it cannot merge either.
    return undefined
  }
}
