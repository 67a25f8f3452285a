import { branchName } from '../../git/refs/branch-name.js'
import { type Review, waitingReviews } from '../landing/review.js'
import type { Project } from '../project.js'
import { type OpenBranch, unmergedTaskBranches } from '../publication/open-branches.js'
import { isUnfinished } from '../store/attempts.js'
import { type AttemptSummary, summarizeAttempt } from './attempt-summary.js'
import { treeToLandOn } from './forecast.js'
import { type NamedEntry, type NamedQueue, namedQueue } from './named-queue.js'
import { type Overlap, overlapsAmong } from './overlaps.js'

export type { Overlap }

export interface BoardRow extends AttemptSummary {
  group: 'needs_you' | 'landing' | 'working' | 'landed'
  overlaps: Overlap[]
  review: WaitingProposal | null
  /** Its place in the landing queue. */
  queued: NamedEntry | null
  /** The reconciliation that has taken this attempt's work over, and stands for it. */
  reconciledIn: string | null
}

export interface WaitingProposal extends Pick<Review, 'onto' | 'noVerify'> {
  proposalId: string
  since: number
  /** The command that an approval runs, besides `hop.check`. */
  command: readonly string[]
  /** False if the workspace has later edits, which an approval leaves out. */
  isCurrent: boolean
}

export interface TaskBranchRow extends OpenBranch {
  /** The name of the attempt whose work last went to it. */
  attemptName: string | null
}

export interface Board {
  /** The attempts, oldest first. */
  attempts: BoardRow[]
  queue: NamedQueue
  /** The task branches whose work the upstream does not have yet, as it was last fetched. */
  branches: TaskBranchRow[]
  /** The branches that have yet to receive landings, as when the checkout was busy. */
  branchesBehind: string[]
}

/** The unfinished attempts, and those that have ended with work that may yet land. */
export async function board(project: Project): Promise<Board> {
  const reviews = new Map(waitingReviews(project).map((review) => [review.attemptId, review]))
  const summaries = (await summarizeAll(project, [...reviews.keys()])).filter(
    (each) => isUnfinished(each.attempt) || hasWorkToLand(each) || reviews.has(each.attempt.id),
  )
  const takenOver = takeovers(project, summaries)
  const overlaps = await overlapsAmong(
    project,
    summaries.filter((each) => hasWorkToLand(each) && !takenOver.has(each.attempt.id)),
  )
  const queue = namedQueue(project)
  const attempts = summaries.map((summary): BoardRow => {
    const { id } = summary.attempt
    const row = {
      ...summary,
      overlaps: overlaps.get(id) ?? [],
      review: waitingProposal(reviews.get(id), summary),
      queued: queue.entries.find(({ attemptId }) => attemptId === id) ?? null,
      reconciledIn: takenOver.get(id) ?? null,
    }
    return { ...row, group: groupOf(project, row) }
  })
  // A landing under way is accepted a moment before the branch has it.
  const behind = queue.entries.length > 0 ? [] : project.lineages.branchesBehind()
  const branches = (await unmergedTaskBranches(project)).map((branch) => ({
    ...branch,
    attemptName: branch.attemptId && project.attempts.get(branch.attemptId).name,
  }))
  return { attempts, queue, branches, branchesBehind: behind.map(branchName) }
}

function summarizeAll(project: Project, inReview: string[]): Promise<AttemptSummary[]> {
  const candidates = [
    ...project.attempts.unfinished(),
    ...project.attempts.withWorkspace().filter(({ status }) => status !== 'cancelled'),
    ...inReview.map((id) => project.attempts.get(id)),
  ]
  const attempts = [...new Map(candidates.map((attempt) => [attempt.id, attempt])).values()]
  attempts.sort((a, b) => a.createdAt - b.createdAt)
  const trees = new Map<string, Promise<string>>()
  const onceForEach = (branch: string): Promise<string> =>
    trees.get(branch) ?? trees.set(branch, treeToLandOn(project, branch)).get(branch)!
  return Promise.all(attempts.map((attempt) => summarizeAttempt(project, attempt, onceForEach)))
}

/** For each attempt that still holds just the proposal that conflicted, its reconciliation's id. */
function takeovers(project: Project, summaries: AttemptSummary[]): Map<string, string> {
  return new Map(
    summaries.flatMap(({ attempt, proposalId }) => {
      const openings = proposalId ? project.states.withEdgeTo('reconciles', proposalId) : []
      const newest = openings.findLast(({ attemptId }) =>
        summaries.some((each) => each.attempt.id === attemptId),
      )
      return newest ? [[attempt.id, newest.attemptId!]] : []
    }),
  )
}

function waitingProposal(review: Review | undefined, { tree }: AttemptSummary): BoardRow['review'] {
  if (!review) return null
  const { proposal, createdAt: since, command = [], onto, noVerify } = review
  const isCurrent = proposal.tree === tree
  return { proposalId: proposal.id, since, command, onto, noVerify, isCurrent }
}

function groupOf(project: Project, row: Omit<BoardRow, 'group'>): BoardRow['group'] {
  const { attempt, stage, tree, review, verdict, conflicts, problem } = row
  if (row.queued) return 'landing'
  if (review) return 'needs_you'
  if (stage === 'landed' || project.taskBranches.hasTree(attempt.id, tree)) return 'landed'
  const isStuck = verdict === 'failed' || conflicts.length > 0 || problem !== null
  return isStuck || !isUnfinished(attempt) ? 'needs_you' : 'working'
}

function hasWorkToLand({ stage }: AttemptSummary): boolean {
  return stage === 'working' || stage === 'proposed'
}
