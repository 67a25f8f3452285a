// What a merge would do, if it were made now.
import {
  hasMergeDrivers,
  type Merged,
  type MergeSides,
  mergeTrees,
  trivialMerge,
} from '../../git/diff/merge.js'
import { mergeInProcess } from '../../git/diff/merge-in-process.js'
import { readCommit } from '../../git/objects/commits.js'
import { type GitChange, GitMode } from '../../git/objects/entry.js'
import { editTree, entryAt, treeChanges, type TreeEdit } from '../../git/objects/trees.js'
import { formatOfId } from '../../git/repository/object-format.js'
import { ancestorsOf, parentOf, type TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { branchTip, isUnborn } from '../store/unborn.js'
import { cached } from './view-cache.js'

/** What one side of a merge touches, from which conflicts can be ruled out without merging. */
export interface Footprint {
  base: string
  tree: string
  changes: Map<TreePath, GitChange>
  /** The directories that hold the changed paths. */
  directories: Set<TreePath>
  /** Whether a directory is gone. Git may see a rename in that, and move the other side's files. */
  removesDirectory: boolean
}

export function forecastMerge(project: Project, sides: MergeSides): Promise<Merged> {
  const merge = (): Promise<Merged> => mergeCheaply(project, sides)
  return cached(project, ['merge', sides], merge, ({ tree }) => tree)
}

/** Starts Git only where libgit2 finds a conflict, or might differ from it. */
async function mergeCheaply(project: Project, sides: MergeSides): Promise<Merged> {
  const { repository, config } = project
  if (trivialMerge(sides)) return mergeTrees(repository, sides)
  const ours = await footprintOf(project, sides.base, sides.ours)
  const theirs = await footprintOf(project, sides.base, sides.theirs)
  const shared = sharedFiles(ours, theirs)
  // libgit2 knows neither merge drivers nor directory renames, and judges renames in its own way.
  const tree =
    shared?.length === 0
      ? await editTree(repository, sides.ours, [...theirs.changes.values()])
      : shared && !hasMergeDrivers(config) && (await mergeInProcess(repository, sides))
  return tree ? { tree, conflicts: [] } : mergeTrees(repository, sides)
}

/**
 * The paths at which two changes of one tree would conflict. Where it suffices, only the files that
 * both change are merged, so that the answer outlasts edits to other files.
 */
export async function forecastConflicts(
  project: Project,
  one: Footprint,
  other: Footprint,
): Promise<TreePath[]> {
  const pathsOf = async (sides: MergeSides): Promise<TreePath[]> =>
    (await forecastMerge(project, sides)).conflicts.map(({ path }) => path)
  const shared = sharedFiles(one, other)
  if (!shared) return pathsOf({ base: one.base, ours: one.tree, theirs: other.tree })
  if (shared.length === 0) return []
  const [ours, theirs] = [one, other].map(({ changes }) => shared.map((path) => changes.get(path)!))
  const treeOf = (edits: TreeEdit[]): Promise<string> =>
    editTree(project.repository, formatOfId(one.base).emptyTree, edits)
  return cached(project, ['conflicts', ours, theirs], async () =>
    pathsOf({
      base: await treeOf(ours!.map(({ path, before }) => ({ path, after: before }))),
      ours: await treeOf(ours!),
      theirs: await treeOf(theirs!),
    }),
  )
}

/** What a landing would merge onto: the accepted head, or the commit that it would first adopt. */
export async function treeToLandOn(project: Project, branch: string): Promise<string> {
  const { head, onBranch } = project.lineages.get(branch)!
  const tip = branchTip(project.repository, branch)
  if (!tip || isUnborn(tip) || [onBranch.commit, head.commit].includes(tip)) return head.tree
  const { tree } = await readCommit(project.repository, tip)
  // What the branch had yet to receive is replayed over the user's commit.
  const sides = { base: onBranch.tree, ours: tree, theirs: head.tree }
  const replayed = await forecastMerge(project, sides)
  return replayed.conflicts.length > 0 ? tree : replayed.tree
}

export async function footprintOf(
  { repository }: Project,
  base: string,
  tree: string,
): Promise<Footprint> {
  const changes = await treeChanges(repository, base, tree)
  const parents = new Set(changes.filter(({ after }) => !after).map(({ path }) => parentOf(path)))
  const remaining = await Promise.all([...parents].map((each) => entryAt(repository, tree, each)))
  return {
    base,
    tree,
    changes: new Map(changes.map((change) => [change.path, change])),
    directories: new Set(changes.flatMap(({ path }) => ancestorsOf(path))),
    removesDirectory: remaining.some((entry) => entry?.mode !== GitMode.tree),
  }
}

/**
 * The files that both sides change, if a merge of each by itself is all that can conflict. Undefined
 * where a rename may be involved, or a file and a directory may want one path.
 */
function sharedFiles(one: Footprint, other: Footprint): TreePath[] | undefined {
  if (one.removesDirectory || other.removesDirectory) return undefined
  for (const path of other.changes.keys()) if (one.directories.has(path)) return undefined
  const shared: TreePath[] = []
  for (const [path, { after }] of one.changes) {
    if (other.directories.has(path)) return undefined
    const theirs = other.changes.get(path)
    if (theirs && !(after && theirs.after)) return undefined
    if (theirs) shared.push(path)
  }
  return shared
}
