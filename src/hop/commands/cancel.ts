import { closeAttempt, type Finished } from '../attempts/close.js'
import type { AttemptOptions } from '../attempts/select.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { attemptToChange } from '../landing/interrupted.js'
import type { Project } from '../project.js'

export async function cancel(project: Project, { state }: AttemptOptions = {}): Promise<Finished> {
  const selected = await attemptToChange(project, state)
  return withAttemptLock(project, selected, (attempt) =>
    closeAttempt(project, attempt, { status: 'cancelled' }),
  )
}
