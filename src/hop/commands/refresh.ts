import { mergeTrees } from '../../git/diff/merge.js'
import { CallerNeeded, ConflictError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { markReconciling, refuseMarkers, settlementOf } from '../landing/reconciliation.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import type { Project } from '../project.js'
import { catchUp } from '../landing/catch-up.js'
import { getState } from '../store/states.js'
import type { State } from '../store/state.js'
import type { AttemptOptions } from './checkpoint.js'
import { saveWork } from '../attempts/freeze.js'
import { landedTree } from '../attempts/landed.js'
import type { NamedConflict } from '../attempts/reconcile.js'
import { rewriteWorkspace } from '../attempts/rewrite-workspace.js'
import { selectAttempt } from '../attempts/select.js'
import { setUp, withWorkspace, type Workspace } from '../attempts/workspace.js'

export interface Refreshed {
  workspace: string
  /** The attempt's newest state. */
  state: State
  /** What the workspace held before. */
  saved: State
  /** The accepted state that the attempt now builds on. */
  base: State
  conflicts: NamedConflict[]
}

/** Merges newer landings into a workspace. A conflict leaves markers there, and is thrown. */
export async function refresh(
  project: Project,
  options: AttemptOptions & { onOutput?: OutputListener } = {},
): Promise<Refreshed> {
  if (project.repository.resident) throw new CallerNeeded()
  const selected = selectAttempt(project, options.state)
  const { head } = await catchUp(project, getState(project, selected.baseId).branch!)
  return withWorkspace(project, selected, async (workspace) => {
    const saved = await saveWork(project, workspace)
    const conflicts = await mergeInto(project, workspace, head)
    const { root } = workspace.open.repository
    const state = getState(project, workspace.attempt.headId)
    const data = { workspace: root, state, saved, base: head, conflicts }
    if (conflicts.length === 0) {
      await setUp(project, workspace, options.onOutput)
      return data
    }
    const paths = quoteList(conflicts.map(({ path }) => path))
    throw new ConflictError('conflict', `newer landings conflict with the attempt in ${paths}`, {
      next: `resolve that in '${root}', or go back with 'git hop restore ${saved.id}'`,
      data,
    })
  })
}

/** Puts an attempt, whose work is saved, on top of `head`. Returns the conflicts. */
export async function mergeInto(
  project: Project,
  workspace: Workspace,
  head: State,
  { onlyClean = false } = {},
): Promise<NamedConflict[]> {
  const { attempt } = workspace
  if (head.id === attempt.baseId) return []
  const base = getState(project, attempt.baseId)
  const { tree } = getState(project, attempt.headId)
  if (settlementOf(project, attempt.id)) await refuseMarkers(project, base, tree)
  // What has landed is in `head` already, perhaps changed or undone since.
  const sides = { base: landedTree(project, attempt, head.branch!), ours: head.tree, theirs: tree }
  const merged = await mergeTrees(project.repository, sides, ['accepted', 'attempt'])
  const conflicts = merged.conflicts.map(({ path, kind }) => ({ path: pathText(path), kind }))
  if (onlyClean && conflicts.length > 0) return conflicts
  const edge = { type: 'merges' as const, target: head.id }
  await rewriteWorkspace(project, workspace, { tree: merged.tree, base: head, edge }, () => {
    if (conflicts.length > 0) markReconciling(project, attempt.id, { edges: [] })
  })
  return conflicts
}
