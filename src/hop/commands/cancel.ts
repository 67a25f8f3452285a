import { closeAttempt, type Finished } from '../attempts/close.js'
import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'

export async function cancel(project: Project, { state }: AttemptOptions = {}): Promise<Finished> {
  const selected = selectAttempt(project, state)
  await finishInterruptedLanding(project)
  return withAttemptLock(project, selected, (attempt) =>
    closeAttempt(project, attempt, { status: 'cancelled' }),
  )
}
