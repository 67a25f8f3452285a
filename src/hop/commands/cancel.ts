import { closeAttempt, type Finished, isCancellable } from '../attempts/close.js'
import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { withSources } from '../attempts/sources.js'
import { storableText } from '../attempts/user-text.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { endProgramOfSuspended } from '../queue/place.js'
import type { Attempt } from '../store/attempts.js'

export interface CancelOptions extends AttemptOptions {
  /** What the agent is told when it next uses the attempt. */
  reason?: string
}

/** Ends an attempt so that it can never land. A landing of it that is under way stops. */
export async function cancel(project: Project, options: CancelOptions = {}): Promise<Finished> {
  const reason =
    options.reason === undefined ? undefined : await storableText('reason', options.reason)
  const attempts = attemptsToCancel(project, options.state)
  await finishInterruptedLanding(project)
  const results: Finished[] = []
  for (const selected of attempts) {
    const close = (attempt: Attempt): Promise<Finished> =>
      closeAttempt(project, attempt, { status: 'cancelled', reason })
    results.push(await withAttemptLock(project, selected, close))
  }
  // A landing that is running ends its own check when it sees the cancellation.
  for (const entry of project.queue.all()) {
    if (attempts.some(({ id }) => id === entry.attemptId)) endProgramOfSuspended(project, entry)
  }
  return results[0]!
}

/** The attempt that is meant, then its reconciliations. A name means all that share it. */
export function attemptsToCancel(project: Project, given?: string): Attempt[] {
  const selected = selectAttempt(project, given)
  const goesWithIt = (other: Attempt): boolean =>
    other.name === given || withSources(project, other).some(({ id }) => id === selected.id)
  const others = project.attempts
    .all(selected.taskId)
    .filter((other) => other.id !== selected.id && other.status !== 'cancelled')
  return [selected, ...others.filter((other) => goesWithIt(other) && isCancellable(project, other))]
}
