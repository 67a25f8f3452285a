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
import { GitMode } from '../../git/objects/entry.js'
import { entryAt, treeChanges } from '../../git/objects/trees.js'
import type { Repository } from '../../git/repository/repository.js'
import { ancestorsOf, parentOf, type TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { branchTip, isUnborn } from '../store/unborn.js'
import { remembered } from './remembered.js'

/** What one side of a merge touches, from which conflicts can be ruled out without merging. */
export interface Footprint {
  paths: Set<TreePath>
  deleted: TreePath[]
  /** Whether a directory is gone. Git may see a rename in that, and move the other side's files. */
  removesDirectory: boolean
}

export const forecastMerge = remembered(mergeCheaply)
export const footprintOf = remembered(readFootprint)

/** Starts Git only where libgit2 finds a conflict, or might differ from it. */
async function mergeCheaply(project: Project, sides: MergeSides): Promise<Merged> {
  const tree =
    !(await needsGit(project, sides)) && (await mergeInProcess(project.repository, sides))
  return tree ? { tree, conflicts: [] } : mergeTrees(project.repository, sides)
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

async function readFootprint(
  repository: Repository,
  base: string,
  tree: string,
): Promise<Footprint> {
  const changes = await treeChanges(repository, base, tree)
  const deleted = changes.filter(({ after }) => !after).map(({ path }) => path)
  const parents = [...new Set(deleted.map(parentOf))]
  const remaining = await Promise.all(parents.map((parent) => entryAt(repository, tree, parent)))
  return {
    paths: new Set(changes.map(({ path }) => path)),
    deleted,
    removesDirectory: remaining.some((entry) => entry?.mode !== GitMode.tree),
  }
}

/** False only where two changes of one tree are sure to merge cleanly. */
export function mayConflict(one: Footprint, other: Footprint): boolean {
  const reaches = ({ paths, removesDirectory }: Footprint, into: Footprint): boolean =>
    removesDirectory ||
    [...paths].some((path) => [path, ...ancestorsOf(path)].some((part) => into.paths.has(part)))
  return reaches(one, other) || reaches(other, one)
}

/** libgit2 knows neither merge drivers nor directory renames, and judges renames in its own way. */
async function needsGit({ config, repository }: Project, sides: MergeSides): Promise<boolean> {
  if (trivialMerge(sides)) return false
  if (hasMergeDrivers(config)) return true
  const ours = await footprintOf(repository, sides.base, sides.ours)
  const theirs = await footprintOf(repository, sides.base, sides.theirs)
  const mayRename = ({ removesDirectory, deleted }: Footprint, other: Footprint): boolean =>
    removesDirectory || deleted.some((path) => other.paths.has(path))
  return mayRename(ours, theirs) || mayRename(theirs, ours)
}
