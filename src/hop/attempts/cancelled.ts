// Cancelled work stays cancelled. The only way on from it is a new attempt, by `prompt --from`.
import { RefusedError } from '../../system/errors.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import { withSources } from './sources.js'

/**
 * Refuses a cancelled attempt, and a reconciliation of one. Called in the transaction that accepts
 * the work, it leaves no gap in which a cancellation could be missed.
 */
export function requireNotCancelled(project: Project, attemptId: string | null | undefined): void {
  const attempts = attemptId ? withSources(project, project.attempts.get(attemptId)) : []
  const cancelled = attempts.find(({ status }) => status === 'cancelled')
  if (!cancelled) return
  const { id, name, headId, cancelReason: reason } = cancelled
  throw new RefusedError('cancelled', cancellationOf(cancelled), {
    next: `stop work on it; if the user wants it after all, 'git hop prompt --from ${headId} PROMPT' starts anew from it`,
    data: { attemptId: id, name, reason },
  })
}

export function cancellationOf({ name, cancelReason }: Attempt): string {
  return `'${name}' was cancelled${cancelReason ? `: ${cancelReason}` : ''}`
}
