// What a merge would do, if it were made now.
import { readCommit } from '../../git/commits.js'
import { mergeInProcess } from '../../git/merge-in-process.js'
import { type Merged, type MergeSides, mergeTrees } from '../../git/merge.js'
import { treeChanges } from '../../git/trees.js'
import type { Project } from '../project.js'
import { readLineage } from '../states/lineage.js'
import { branchTip, UNBORN } from '../states/unborn.js'

/** Starts Git only where libgit2 finds a conflict, or might differ from it. */
export async function forecastMerge(project: Project, sides: MergeSides): Promise<Merged> {
  const tree =
    !(await needsGit(project, sides)) && (await mergeInProcess(project.repository, sides))
  return tree ? { tree, conflicts: [] } : mergeTrees(project.repository, sides)
}

/** What a landing would merge onto: the accepted head, or the commit that it would first adopt. */
export async function treeToLandOn(project: Project, branch: string): Promise<string> {
  const { head, received } = readLineage(project, branch)!
  const tip = branchTip(project.repository, branch)
  if (!tip || [UNBORN, received.commit, head.commit].includes(tip)) return head.tree
  const { tree } = await readCommit(project.repository, tip)
  // What the branch had yet to receive is replayed over the user's commit.
  const replayed = await forecastMerge(project, {
    base: received.tree,
    ours: tree,
    theirs: head.tree,
  })
  return replayed.conflicts.length > 0 ? tree : replayed.tree
}

/** libgit2 knows neither merge drivers nor directory renames, which take a deletion. */
async function needsGit({ config, repository }: Project, sides: MergeSides): Promise<boolean> {
  if (config.keys().some((key) => /^merge\..+\.driver$/.test(key))) return true
  const [ours, theirs] = await Promise.all([
    treeChanges(repository, sides.base, sides.ours),
    treeChanges(repository, sides.base, sides.theirs),
  ])
  return [[ours, theirs] as const, [theirs, ours] as const].some(
    ([one, other]) => one.some(({ after }) => !after) && other.some(({ before }) => !before),
  )
}
