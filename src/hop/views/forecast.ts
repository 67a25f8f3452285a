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
import { editTree, entryAt, treeChanges } from '../../git/objects/trees.js'
import { LruCache } from '../../system/lru-cache.js'
import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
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
  /** Git may see a rename in a directory that is gone, and move the other side's files in it. */
  removedDirectories: TreePath[]
}

// A board asks for up to three for each attempt. Large ones are rare, and would fill the memory.
const footprints = new LruCache<Footprint>(256)
const MAX_CHANGES_KEPT = 500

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
  if (shared?.length === 0) {
    const tree = await editTree(repository, sides.ours, [...theirs.changes.values()])
    return { tree, conflicts: [] }
  }
  // libgit2 knows neither merge drivers nor directory renames, and judges renames in its own way.
  const isPlain = shared?.every(
    (path) => ours.changes.get(path)!.after && theirs.changes.get(path)!.after,
  )
  const tree = isPlain && !hasMergeDrivers(config) && (await mergeInProcess(repository, sides))
  return tree ? { tree, conflicts: [] } : mergeTrees(repository, sides)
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
  const key = base + tree
  const known = footprints.peek(key)
  if (known) return footprints.set(key, known)
  const changes = await treeChanges(repository, base, tree)
  const deleted = changes.filter(({ after }) => !after)
  const emptier = [...new Set(deleted.flatMap(({ path }) => ancestorsOf(path)))]
  const remaining = await Promise.all(emptier.map((each) => entryAt(repository, tree, each)))
  const footprint = {
    base,
    tree,
    changes: new Map(changes.map((change) => [change.path, change])),
    directories: new Set(changes.flatMap(({ path }) => ancestorsOf(path))),
    removedDirectories: emptier.filter((_, index) => remaining[index]?.mode !== GitMode.tree),
  }
  return changes.length <= MAX_CHANGES_KEPT ? footprints.set(key, footprint) : footprint
}

/**
 * The files that both sides change. Undefined where more than those may conflict: a directory may
 * have been renamed, or a file and a directory want one path.
 */
export function sharedFiles(one: Footprint, other: Footprint): TreePath[] | undefined {
  const mayMove = (side: Footprint, into: Footprint): boolean =>
    side.removedDirectories.some((directory) => into.directories.has(directory))
  if (mayMove(one, other) || mayMove(other, one)) return undefined
  for (const path of other.changes.keys()) if (one.directories.has(path)) return undefined
  const shared: TreePath[] = []
  for (const path of one.changes.keys()) {
    if (other.directories.has(path)) return undefined
    if (other.changes.has(path)) shared.push(path)
  }
  return shared
}
