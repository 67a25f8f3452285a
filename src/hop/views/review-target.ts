import { branchName } from '../../git/refs/branch-name.js'
import { waitingReviews } from '../landing/review.js'
import type { Project } from '../project.js'

/**
 * The attempt's proposal that waits for review, if its agent gave `--onto`, with that branch's ref.
 * An approval lands all that this branch lacks, even what has landed on another.
 */
export function reviewTarget(
  project: Project,
  attemptId: string | null,
): { proposalId: string; branch: string } | undefined {
  const stored = project.reviews.all().find((each) => each.attemptId === attemptId)
  if (!stored?.onto) return undefined
  const { proposalId, onto } = stored
  const stillWaits = waitingReviews(project).some((each) => each.proposalId === proposalId)
  return stillWaits ? { proposalId, branch: `refs/heads/${branchName(onto)}` } : undefined
}
