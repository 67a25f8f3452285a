import { UsageError } from '../../system/errors.js'
import { rewriteWorkspace } from '../attempts/rewrite-workspace.js'
import { saveWork } from '../attempts/save-work.js'
import { selectAttempt, stateNamed } from '../attempts/select.js'
import {
  finishedError,
  openWorkspace,
  setUp,
  withAttemptLock,
  worktreeOf,
} from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { isUnfinished } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { deleteWorktree } from '../workspaces/pool/retire.js'
import { trashWhole } from '../workspaces/pool/trash.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

export interface Restored {
  /** The new checkpoint, which holds what the restored one does. */
  state: State
  /** What the workspace held before. */
  saved: State
  workspace: string
  notes: string[]
}

/** Takes a workspace back to one of its attempt's states, checkpointing it first. */
export async function restore(
  project: Project,
  options: { checkpoint: string; onOutput?: OutputListener },
): Promise<Restored> {
  const target =
    stateNamed(project, options.checkpoint) ??
    project.states.get(selectAttempt(project, options.checkpoint).headId)
  if (target.kind === 'accepted') {
    throw new UsageError('not_a_checkpoint', `'${target.id}' is an accepted state`, {
      next: `start from it with 'git hop prompt --from ${target.id} --new-attempt PROMPT'`,
    })
  }
  await finishInterruptedLanding(project)
  return withAttemptLock(project, selectAttempt(project, target.id), async (attempt) => {
    const notes: string[] = []
    const row = project.worktrees.ofAttempt(attempt.id)
    if (row && !worktreeOf(project, attempt)) {
      if (!isUnfinished(attempt)) throw finishedError(attempt)
      const bin = trashWhole(project, row)
      if (bin) notes.push(`what was left of the broken workspace is in '${bin}'`)
      await deleteWorktree(project, row)
      project.attempts.update(attempt, { status: 'parked' })
    }
    const workspace = await openWorkspace(project, attempt)
    const saved = await saveWork(project, workspace)
    const state = await rewriteWorkspace(project, workspace, {
      tree: target.tree,
      base: project.states.get(target.baseId!),
      edge: { type: 'restores', target: target.id },
    })
    await setUp(project, workspace, options.onOutput)
    return { state, saved, workspace: workspace.open.repository.root, notes }
  })
}
