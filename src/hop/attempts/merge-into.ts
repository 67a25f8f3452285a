import type { Project } from '../project.js'
import { branchName } from '../../git/refs/branch-name.js'
import { mergeOverHooks, unseenHookChanges } from '../proof/merge-over-hooks.js'
import type { State } from '../store/state-format.js'
import { type NamedConflict, namedConflicts } from './conflicts.js'
import { landedTree } from './landed.js'
import { headWithMerges, mergedCommits, newerMergeBase, newToBranch } from './merged-commits.js'
import { rewriteWorkspace } from './rewrite-workspace.js'
import { conflictedFiles, requireResolved, stageConflicts } from './unmerged.js'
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
  const { tree } = project.states.get(attempt.headId)
  if (project.reconciliations.conflictOf(attempt.id))
    await requireResolved(project, workspace, tree)
  const all = await mergedCommits(project, workspace, attempt.commit)
  const newer = await newerMergeBase(project, { ...attempt, attemptId: attempt.id }, all, head)
  // The merge base includes the attempt's landed work, which `head` may have changed or undone.
  const base = newer?.tree ?? landedTree(project, attempt, head.branch!)
  const sides = { base, ours: head.tree, theirs: tree }
  const hookChanges = newer ? [] : unseenHookChanges(project, attempt.id, attempt.baseId)
  const merged = await mergeOverHooks(project, sides, hookChanges, [
    branchName(head.branch!),
    'attempt',
  ])
  const conflicts = namedConflicts(merged)
  if (onlyClean && conflicts.length > 0) return conflicts
  const files = conflicts.length > 0 ? await conflictedFiles(project, head, merged) : undefined
  const edge = { type: 'merges' as const, target: head.id }
  const unlanded = newToBranch(project, all, attempt.id, head.branch!)
  const commit = await headWithMerges(project, head, merged.tree, unlanded)
  await rewriteWorkspace(
    project,
    workspace,
    { tree: merged.tree, base: head, commit, edge },
    () => {
      if (files) project.reconciliations.add(attempt.id, { edges: [] }, files)
    },
  )
  await stageConflicts(project, workspace)
  return conflicts
}
