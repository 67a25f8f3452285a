import { mergeTrees } from '../../git/diff/merge.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import { type NamedConflict, namedConflicts, refuseMarkers } from './conflicts.js'
import { landedTree } from './landed.js'
import { rewriteWorkspace } from './rewrite-workspace.js'
import type { Workspace } from './workspace.js'

/** Puts an attempt, whose work is saved, on top of `head`. Returns the conflicts. */
export async function mergeInto(
  project: Project,
  workspace: Workspace,
  head: State,
  { onlyClean = false } = {},
): Promise<NamedConflict[]> {
  const { attempt } = workspace
  if (head.id === attempt.baseId) return []
  const base = project.states.get(attempt.baseId)
  const { tree } = project.states.get(attempt.headId)
  if (project.reconciliations.conflictOf(attempt.id)) await refuseMarkers(project, base, tree)
  // The merge base includes the attempt's landed work, which `head` may have changed or undone.
  const sides = { base: landedTree(project, attempt, head.branch!), ours: head.tree, theirs: tree }
  const merged = await mergeTrees(project.repository, sides, ['accepted', 'attempt'])
  const conflicts = namedConflicts(merged)
  if (onlyClean && conflicts.length > 0) return conflicts
  const edge = { type: 'merges' as const, target: head.id }
  await rewriteWorkspace(project, workspace, { tree: merged.tree, base: head, edge }, () => {
    if (conflicts.length > 0) project.reconciliations.add(attempt.id, { edges: [] })
  })
  return conflicts
}
