import { parsePastTime } from '../../git/repository/dates.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { waitingReviews } from '../landing/review.js'
import { undoOf } from '../landing/undone-or-replayed.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { landedProposal } from '../attempts/landed.js'
import { newestEntries, type Page } from './entries.js'
import { selectTask } from './select.js'

export interface HistoryOptions {
  /** A state or an attempt: lists the states of its task. */
  state?: string
  /** Lists the states of every kind, task and branch. */
  all?: boolean
  /** Whose accepted states to list. By default, the root's branch. */
  branch?: string
  /** How many states to list. Default: 20, or all with `since`. 0 means all. */
  limit?: number
  /** A time as Git reads it, such as `yesterday`: lists only what came after, and sums it up. */
  since?: string
}

/** What became of the attempts since a time. Each list holds names. */
export interface Summary {
  since: number
  landed: string[]
  /** Those whose landing was undone in that time, and still is, whenever it was made. */
  undone: string[]
  cancelled: string[]
  failed: string[]
  /** These two are true of now, however long they have been so. */
  awaitingReview: string[]
  open: string[]
}

export interface History extends Page {
  summary?: Summary
}

export async function history(project: Project, options: HistoryOptions = {}): Promise<History> {
  const { state, all, branch } = options
  const taskId = selectTask(project, state)
  const acceptedOn = taskId || all ? undefined : targetBranch(project, branch)
  if (options.since === undefined) {
    return newestEntries(project, options.limit ?? 20, { taskId, acceptedOn })
  }
  const since = await parsePastTime(project.repository, options.since)
  const page = newestEntries(project, options.limit ?? 0, { taskId, acceptedOn, since })
  return { ...page, summary: summarize(project, since, taskId) }
}

function summarize(project: Project, since: number, taskId: string | undefined): Summary {
  const states = project.states.newest(-1, { taskId, since }).reverse()
  const namesOf = (attempts: Attempt[]): string[] => [
    ...new Set(
      attempts.filter((each) => !taskId || each.taskId === taskId).map(({ name }) => name),
    ),
  ]
  const namesBehind = (some: State[]): string[] =>
    namesOf(some.flatMap(({ attemptId }) => (attemptId ? project.attempts.get(attemptId) : [])))

  const undone = states
    .flatMap(({ id }) => project.states.edgeTarget(id, 'undoes') ?? [])
    .filter((landing) => undoOf(project, landing))
  const awaitingReview = namesBehind(waitingReviews(project).map(({ proposal }) => proposal))
  const open = project.attempts.unfinished().filter(({ id, headId }) => {
    return landedProposal(project, id)?.tree !== project.states.get(headId).tree
  })
  return {
    since,
    landed: namesBehind(states.filter(({ origin }) => origin && origin !== 'replay')),
    undone: namesBehind(undone),
    cancelled: namesBehind(states.filter(({ kind }) => kind === 'cancelled')),
    failed: namesBehind(states.filter(({ kind }) => kind === 'failed')),
    awaitingReview,
    open: namesOf(open).filter((name) => !awaitingReview.includes(name)),
  }
}
