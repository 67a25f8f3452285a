import { closeAttempt, type Finished, type Outcome } from '../attempts/close.js'
import { landedProposal } from '../attempts/landed.js'
import { storableText } from '../attempts/limits.js'
import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { type Attempt, getAttempt, isUnfinished } from '../store/attempts.js'
import { firstPromptOf } from '../store/prompts.js'
import { edgesOf, getState } from '../store/states.js'

export interface CompleteOptions extends AttemptOptions {
  summary: string
  /** The agent's final answer. */
  answer?: string
}

/** Records the outcome and the answer, and frees the workspace if nothing in it is unlanded. */
export async function complete(project: Project, options: CompleteOptions): Promise<Finished> {
  const summary = await storableText('summary', options.summary)
  const answer = options.answer?.trim() ? await storableText('answer', options.answer) : undefined
  const selected = selectAttempt(project, options.state)
  await finishInterruptedLanding(project)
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
  const edge = edgesOf(project, firstPromptOf(project, id).id).find(
    ({ type }) => type === 'reconciles',
  )
  const source = edge && getState(project, edge.target)
  if (source?.kind !== 'proposal') return
  const origin = getAttempt(project, source.attemptId!)
  await withAttemptLock(project, origin, async (attempt) => {
    if (isUnfinished(attempt)) await closeAttempt(project, attempt, outcome)
  })
  await completeReconciled(project, origin, outcome)
}
