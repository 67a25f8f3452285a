import { CommandError, toCommandError, UsageError } from '../../system/errors.js'
import { type Review, selectReview, waitingReviews } from '../landing/review.js'
import type { Project } from '../project.js'
import type { Published } from '../publication/publish.js'
import { complete } from './complete.js'
import { landApproved, type Landed, type LandOptions } from './land.js'

export interface ApproveOptions extends Pick<LandOptions, 'onOutput'> {
  /** Attempts, or the very proposals that were read. */
  names?: readonly string[]
  all?: boolean
  /** Runs in place of the command that each landing was given. `hop.check` runs regardless. */
  command?: string[]
}

export interface Approved {
  landed: (Landed & Published)[]
  refused: { name: string; code: string; message: string; next: string }[]
}

/**
 * Lands proposals that wait for review, as their agents asked for it. If any is refused, the others
 * still land, and the first refusal is thrown with the whole result in its `data`.
 */
export async function approve(project: Project, options: ApproveOptions = {}): Promise<Approved> {
  const reviews = selectReviews(project, options)
  const runnable = reviews.filter((review) => !review.commandRedacted || options.command?.length)
  const landings = runnable.map((review) => landOptionsFor(review, options))
  const results = await landApproved(project, landings)

  const approved: Approved = { landed: [], refused: [] }
  let first: CommandError | undefined
  for (const review of reviews) {
    const { name, proposalId } = review
    const result = results[runnable.indexOf(review)]
    if (result?.status === 'fulfilled') {
      approved.landed.push(result.value)
      project.reviews.remove(proposalId)
      await freeIfCompleted(project, result.value)
      continue
    }
    const error = result ? toCommandError(result.reason) : checkNotStored(name)
    const { code, message, next } = error
    // The resolution of a conflict is new work, and comes up for review in its turn.
    if (code === 'conflict') project.reviews.remove(proposalId)
    approved.refused.push({ name, code, message, next })
    first ??= error
  }
  if (first) throw Object.assign(first, { data: { ...(first.data as object), ...approved } })
  return approved
}

/** An agent that completed while its work waited could not give its workspace back. */
async function freeIfCompleted(project: Project, landed: Landed): Promise<void> {
  const { id: state, status } = project.attempts.get(landed.proposal.attemptId!)
  if (status !== 'completed') return
  await complete(project, { state }).catch((error: unknown) => {
    const note = `the workspace of '${landed.name}' stays: ${toCommandError(error).message}`
    landed.notes = [...(landed.notes ?? []), note]
  })
}

function selectReviews(project: Project, { names = [], all = false }: ApproveOptions): Review[] {
  const hasNames = names.length > 0
  if (all === hasNames) {
    throw new UsageError('usage', all ? '--all takes no names' : 'nothing is named', {
      next: "give the names from 'git hop board', or --all",
    })
  }
  if (all) return waitingReviews(project)
  const reviews = names.map((name) => selectReview(project, name))
  return [...new Map(reviews.map((review) => [review.proposalId, review])).values()]
}

function landOptionsFor(review: Review, options: ApproveOptions): LandOptions {
  const { proposalId: state, onto, noVerify } = review
  const command = options.command?.length ? options.command : [...(review.command ?? [])]
  return { state, onto, noVerify, command, onOutput: options.onOutput }
}

function checkNotStored(name: string): CommandError {
  const message = `the check of '${name}' held a credential, so it was not stored`
  return new CommandError('check_not_stored', message, {
    next: `give it again: 'git hop approve ${name} -- COMMAND'`,
  })
}
