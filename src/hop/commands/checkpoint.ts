import { CallerNeeded, UsageError } from '../../system/errors.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { deleteTree } from '../workspaces/pool/retire.js'
import { trashWhole } from '../workspaces/pool/trash.js'
import type { Project } from '../project.js'
import { getState, resolveState } from '../store/states.js'
import type { State } from '../store/state.js'
import { isUnfinished, updateAttempt, withAttempt, workspaceRow } from '../store/attempts.js'
import { appendState, saveWork } from '../attempts/freeze.js'
import { rewriteWorkspace } from '../attempts/rewrite-workspace.js'
import { selectAttempt } from '../attempts/select.js'
import {
  finished,
  reachWorkspace,
  setUp,
  withWorkspace,
  workingTreeOf,
} from '../attempts/workspace.js'

export interface AttemptOptions {
  /** An attempt, or any of its states. By default, that of the cwd or of HOP_STATE_ID. */
  state?: string
}

export interface Restored {
  /** The new checkpoint, which holds what the restored one does. */
  state: State
  /** What the workspace held before. */
  saved: State
  workspace: string
  notes: string[]
}

/** Freezes the workspace. If nothing has changed since the last checkpoint, that is the answer. */
export async function checkpoint(
  project: Project,
  { state }: AttemptOptions = {},
): Promise<{ state: State }> {
  return withWorkspace(project, selectAttempt(project, state), async (workspace) => {
    const saved = await saveWork(project, workspace)
    if (saved.kind === 'checkpoint') return { state: saved }
    const same = { kind: 'checkpoint' as const, tree: saved.tree, commit: workspace.attempt.commit }
    return { state: await appendState(project, workspace, same) }
  })
}

/** Takes a workspace back to one of its attempt's states, checkpointing it first. */
export async function restore(
  project: Project,
  options: { checkpoint: string; onOutput?: OutputListener },
): Promise<Restored> {
  if (project.repository.resident) throw new CallerNeeded()
  const target = resolveState(project, options.checkpoint)
  if (target.kind === 'accepted') {
    throw new UsageError('not_a_checkpoint', `'${target.id}' is an accepted state`, {
      next: `start from it with 'git hop prompt --from ${target.id} --new-attempt PROMPT'`,
    })
  }
  return withAttempt(project, selectAttempt(project, target.id), async (attempt) => {
    const notes: string[] = []
    const row = workspaceRow(project, attempt.id)
    if (row && !workingTreeOf(project, attempt)) {
      if (!isUnfinished(attempt)) throw finished(attempt)
      const bin = trashWhole(project, row)
      if (bin) notes.push(`what was left of the broken workspace is in '${bin}'`)
      await deleteTree(project, row)
      updateAttempt(project, attempt, { status: 'parked' })
    }
    const workspace = await reachWorkspace(project, attempt)
    const saved = await saveWork(project, workspace)
    const state = await rewriteWorkspace(project, workspace, {
      tree: target.tree,
      base: getState(project, target.baseId!),
      edge: { type: 'restores', target: target.id },
    })
    await setUp(project, workspace, options.onOutput)
    return { state, saved, workspace: workspace.open.repository.root, notes }
  })
}
