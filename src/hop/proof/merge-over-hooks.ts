// A workspace does not receive what a hook made of its landed work, so its next proposal may edit
// lines that a formatter has rewritten. That is no real conflict.
import { type Merged, type MergeSides, mergeTrees } from '../../git/diff/merge.js'
import { replacePaths } from '../../git/index/replace-paths.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'

/** The ids of the proposals that hooks derived from these, which are given newest first. */
export function derivedFrom(project: Project, proposals: readonly State[]): string[] {
  return proposals.flatMap(({ id }) => project.states.withEdgeTo('derives', id).map(({ id }) => id))
}

/** What hooks changed in an attempt's landings since its workspace last took in the accepted head. */
export function unseenHookChanges(
  project: Project,
  attemptId: string | null,
  baseId: string | null,
): string[] {
  const proposals = project.states.proposalsOf(attemptId).filter((each) => each.baseId === baseId)
  return derivedFrom(project, proposals)
}

/**
 * Merges work whose author has not seen what hooks made of its earlier part. Where a file conflicts
 * only with those changes, they are taken back on our side, newest first: the hooks will run on that
 * file again. `derived` are the ids of their derived proposals. All merging is done by Git.
 */
export async function mergeOverHooks(
  project: Project,
  sides: MergeSides,
  derived: readonly string[],
  labels?: [ours: string, theirs: string],
): Promise<Merged> {
  const { repository } = project
  let merged = await mergeTrees(repository, sides, labels)
  let { ours } = sides
  const entangled = new Set<string>()
  for (const id of derived) {
    if (merged.conflicts.length === 0) break
    const hook = project.states.proofOf(id)!.inputs[0]!
    const reverted = await mergeTrees(repository, { base: hook.tree, ours, theirs: hook.baseTree })
    ours = reverted.tree
    for (const { path } of reverted.conflicts) entangled.add(path)
    const retried = await mergeTrees(repository, { ...sides, ours })
    const remaining = new Set([...entangled, ...retried.conflicts.map(({ path }) => path)])
    const resolved = merged.conflicts.map(({ path }) => path).filter((path) => !remaining.has(path))
    merged = {
      tree: await replacePaths(repository, merged.tree, resolved, retried.tree),
      conflicts: merged.conflicts.filter(({ path }) => remaining.has(path)),
    }
  }
  return merged
}
