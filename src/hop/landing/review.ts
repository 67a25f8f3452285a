// With `hop.review`, a proposal that has passed its check waits until a person approves it.
import { branchName } from '../../git/refs/branch-name.js'
import { AwaitingReviewError, CommandError, RefusedError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import { attemptNameOf } from '../attempts/names.js'
import { selectAttempt, stateNamed } from '../attempts/select.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { Evidence } from '../store/evidence.js'
import type { LandingTerms, ReviewRow } from '../store/reviews.js'
import type { State } from '../store/state-format.js'

export interface Review extends ReviewRow {
  name: string
  proposal: State
}

export function needsReview(project: Project): boolean {
  return project.config.flag('hop.review', false)
}

/** Makes a checked proposal the one that waits under its name. Returns the error that says so. */
export async function leaveForReview(
  project: Project,
  proposal: State,
  { onto, command = [], noVerify, evidence }: LandingTerms & { evidence?: Evidence },
): Promise<AwaitingReviewError> {
  const attempt = project.attempts.get(proposal.attemptId!)
  const redacted = await Promise.all(command.map((word) => redact(word)))
  const commandRedacted = redacted.some((word, index) => word !== command[index])
  project.database.transaction(() => {
    requireNotCancelled(project, attempt.id)
    for (const { id } of project.attempts.namesakesOf(attempt)) project.reviews.removeOfAttempt(id)
    const terms = { onto, command: redacted, commandRedacted, noVerify }
    project.reviews.add(attempt.id, proposal.id, terms)
    project.audit.add('review.requested', proposal.id)
  })
  const { name } = attempt
  const message = `'${name}' ${evidence ? 'passed its check, and ' : ''}waits for review as ${proposal.id}`
  return new AwaitingReviewError('awaiting_review', message, {
    next: "an agent is done here; the user reads it and decides, starting from 'git hop board'",
    data: { name, proposal, evidence: evidence ?? null },
  })
}

/** The proposals that wait, oldest first. One that has landed in any way waits no longer. */
export function waitingReviews(project: Project): Review[] {
  return project.reviews.all().flatMap((row) => {
    const proposal = project.states.get(row.proposalId)
    const branch = row.onto && `refs/heads/${branchName(row.onto)}`
    const overtakes = ({ id, createdAt }: State): boolean =>
      createdAt >= proposal.createdAt && !!project.states.landingOf(id, branch)
    if (project.states.proposalsOf(row.attemptId).some(overtakes)) return []
    return { ...row, name: attemptNameOf(project, proposal), proposal }
  })
}

/** What waits under the attempt's name, which its reconciliations share. */
function reviewOf(project: Project, attempt: Attempt): Review | undefined {
  const ids = project.attempts.namesakesOf(attempt).map(({ id }) => id)
  return waitingReviews(project).find(({ attemptId }) => ids.includes(attemptId))
}

/** What an approval of `given` would land. A proposal's id means that proposal and no other. */
export function selectReview(project: Project, given: string): Review {
  const named = stateNamed(project, given)
  const attempt = selectAttempt(project, given)
  const review = reviewOf(project, attempt)
  if (!review) {
    requireNotCancelled(project, attempt.id)
    throw new CommandError('nothing_to_approve', `nothing of '${attempt.name}' waits for review`, {
      next: "see what does on 'git hop board'",
    })
  }
  const { proposal } = review
  if (named?.kind !== 'proposal' || named.id === proposal.id) return review
  const isNewer = proposal.createdAt > named.createdAt
  throw new RefusedError(
    isNewer ? 'newer_proposal' : 'other_proposal',
    `${isNewer ? 'a newer' : 'an earlier'} proposal of '${review.name}' waits, and '${named.id}' does not`,
    {
      next: `see what differs with 'git hop diff ${named.id} ${proposal.id}', then 'git hop approve ${proposal.id}'`,
      data: { proposal },
    },
  )
}
