import { closeAttempt, closeIfUnfinished, type Finished, type Outcome } from '../attempts/close.js'
import { landedProposal } from '../attempts/landed.js'
import type { AttemptOptions } from '../attempts/select.js'
import { storableText } from '../attempts/user-text.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { attemptToChange } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'

export interface CompleteOptions extends AttemptOptions {
  summary: string
  /** The agent's final answer. */
  answer?: string
}

/** Records the outcome and the answer, and frees the workspace if nothing in it is unlanded. */
export async function complete(project: Project, options: CompleteOptions): Promise<Finished> {
  const summary = await storableText('summary', options.summary)
  const answer = options.answer?.trim() ? await storableText('answer', options.answer) : undefined
  const selected = await attemptToChange(project, options.state)
  const outcome = { status: 'completed' as const, summary, answer }
  const closed = await withAttemptLock(project, selected, (attempt) =>
    closeAttempt(project, attempt, outcome),
  )
  if (landedProposal(project, selected.id)) await completeReconciled(project, selected, outcome)
  return closed
}

/** A reconciliation that has landed completes the attempt whose conflict it resolved. */
async function completeReconciled(
  project: Project,
  { id }: Attempt,
  outcome: Outcome,
): Promise<void> {
  const source = project.states.edgeTarget(project.prompts.firstOf(id).id, 'reconciles')
  if (source?.kind !== 'proposal') return
  const origin = project.attempts.get(source.attemptId!)
  await closeIfUnfinished(project, origin, outcome)
  await completeReconciled(project, origin, outcome)
}
