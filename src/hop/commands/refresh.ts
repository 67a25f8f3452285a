import { ConflictError } from '../../system/errors.js'
import { type NamedConflict, quoteConflicts } from '../attempts/conflicts.js'
import { lockFileAdvice } from '../attempts/lock-files.js'
import { mergeInto } from '../attempts/merge-into.js'
import { saveWork } from '../attempts/save-work.js'
import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { setUp, withWorkspace } from '../attempts/workspace.js'
import { catchUp } from '../landing/catch-up.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

export interface Refreshed {
  workspace: string
  /** The attempt's newest state, which holds the merge. */
  state: State
  /** What the workspace held before. */
  saved: State
  /** The accepted state that the attempt now builds on. */
  base: State
  conflicts: NamedConflict[]
}

/** Merges newer landings into a workspace. A conflict is left there as Git's own, and thrown. */
export async function refresh(
  project: Project,
  options: AttemptOptions & { onOutput?: OutputListener } = {},
): Promise<Refreshed> {
  const selected = selectAttempt(project, options.state)
  const { head } = await catchUp(project, project.states.get(selected.baseId).branch!)
  return withWorkspace(project, selected, async (workspace) => {
    const saved = await saveWork(project, workspace)
    const conflicts = await mergeInto(project, workspace, head)
    const { root } = workspace.open.repository
    const state = project.states.get(workspace.attempt.headId)
    const data = { workspace: root, state, saved, base: head, conflicts }
    if (conflicts.length === 0) {
      await setUp(project, workspace, options.onOutput)
      return data
    }
    const paths = quoteConflicts(conflicts)
    const wayOn = `resolve that in '${root}', or go back with 'git hop restore ${saved.id}'`
    throw new ConflictError('conflict', `newer landings conflict with the attempt in ${paths}`, {
      next: [wayOn, ...lockFileAdvice(conflicts)].join('; '),
      data,
    })
  })
}
