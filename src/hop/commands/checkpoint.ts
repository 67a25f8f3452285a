import { appendState, saveWork } from '../attempts/save-work.js'
import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { withWorkspace } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'

/** Saves the workspace as a checkpoint, or returns the last one if nothing has changed since. */
export async function checkpoint(
  project: Project,
  { state }: AttemptOptions = {},
): Promise<{ state: State }> {
  // Saving is never refused, so this works in a cancelled attempt too.
  const attempt = selectAttempt(project, state)
  await finishInterruptedLanding(project)
  return withWorkspace(project, attempt, async (workspace) => {
    const saved = await saveWork(project, workspace)
    if (saved.kind === 'checkpoint') return { state: saved }
    const same = { kind: 'checkpoint' as const, tree: saved.tree, commit: workspace.attempt.commit }
    return { state: await appendState(project, workspace, same) }
  })
}
