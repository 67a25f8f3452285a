import { closeAttempt, closeIfUnfinished, type Finished } from '../attempts/close.js'
import { landedProposal } from '../attempts/landed.js'
import type { AttemptOptions } from '../attempts/select.js'
import { withSources } from '../attempts/sources.js'
import { storableText } from '../attempts/user-text.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { attemptToChange } from '../landing/interrupted.js'
import type { Project } from '../project.js'

export interface CompleteOptions extends AttemptOptions {
  /** What came of the attempt. By default, the summary of its last proposal. */
  summary?: string
  /** The agent's final answer. */
  answer?: string
}

/**
 * Records the outcome and the answer, and frees the workspace if nothing in it is unlanded. A
 * reconciliation that has landed also completes the attempts whose conflict it resolved.
 */
export async function complete(project: Project, options: CompleteOptions = {}): Promise<Finished> {
  const given =
    options.summary === undefined ? undefined : await storableText('summary', options.summary)
  const answer = options.answer?.trim() ? await storableText('answer', options.answer) : undefined
  const selected = await attemptToChange(project, options.state)
  const summary = given ?? selected.summary ?? project.states.proposalsOf(selected.id)[0]?.summary
  const outcome = { status: 'completed' as const, summary, answer }
  const closed = await withAttemptLock(project, selected, (attempt) =>
    closeAttempt(project, attempt, outcome),
  )
  const sources = landedProposal(project, selected.id)
    ? withSources(project, selected).slice(1)
    : []
  for (const source of sources) await closeIfUnfinished(project, source, outcome)
  return closed
}
