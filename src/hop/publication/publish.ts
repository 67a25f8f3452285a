// The push of a branch's accepted head: by itself after a landing, or at the user's word.
import { isInsidePush } from '../../git/remotes/remote.js'
import { toCommandError } from '../../system/errors.js'
import { checkAccepted } from '../landing/unchecked.js'
import type { Project } from '../project.js'
import type { Publication } from '../store/publications.js'
import type { State } from '../store/state-format.js'
import { announceCommit } from './post-commit.js'
import { type Initiator, pushUnlessHeld, withNetworkLock } from './push-commit.js'
import { isOnBranch, outgoingOf, publicationOf, storePublication } from './status.js'
import { publicationFor } from './verdict.js'

export interface Published {
  publication: Publication
}

/** Adds the automatic push, and then `post-commit`, to a command's result. Needs no lock held. */
export async function withAutomaticPush<Result extends { state: State; notes?: string[] }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  const branch = result.state.branch!
  const publication = await publish(project, branch, 'automatic')
  const more = await announceCommit(project, { ...result.state, branch }, publication)
  const notes = more.length > 0 && { notes: [...(result.notes ?? []), ...more] }
  return { ...result, ...notes, publication }
}

/** Adds how the branch stands to the result of a command that must not wait for the network. */
export async function withPublicationStatus<Result extends { state: State }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  const branch = result.state.branch!
  const publication = storePublication(project, branch, await publicationOf(project, branch))
  return { ...result, publication }
}

/** Pushes if the command moved the branch, or if an earlier one was stopped before its push. */
export async function withPushIfDue<Result extends { state: State; status: string }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  const looked = await withPublicationStatus(project, result)
  const isDue =
    result.status === 'synced' || /^not_(pushed|checked)$/.test(looked.publication.reason ?? '')
  return isDue ? withAutomaticPush(project, result) : looked
}

/** Pushes the accepted head. If all that it lacks is a run of `hop.check`, that is made first. */
export async function publish(
  project: Project,
  branch: string,
  initiator: Initiator,
): Promise<Publication> {
  const publication = await pushHead(project, branch, initiator)
  const { reason, commit } = publication
  const isCheckDue = reason === 'not_checked' || (reason === 'check_failed' && initiator === 'user')
  if (!isCheckDue || isInsidePush(project.repository)) return publication
  try {
    await checkAccepted(project, project.states.firstWithCommit(commit!)!)
  } catch (error) {
    // What was accepted stays so, whatever keeps the check from running.
    const { code, message, next } = toCommandError(error)
    return { ...publication, status: 'failed', reason: code, message, next }
  }
  return pushHead(project, branch, initiator)
}

async function pushHead(
  project: Project,
  branch: string,
  initiator: Initiator,
): Promise<Publication> {
  // Inside our own pre-push hook, waiting for the network lock would be a deadlock.
  if (isInsidePush(project.repository)) return publicationOf(project, branch)
  const first = await outgoingOf(project, branch)
  if ('status' in first) return storePublication(project, branch, first)
  return withNetworkLock(project, async () => {
    // The head may have moved during the wait. One push then serves all the landings that waited.
    const newest = await outgoingOf(project, branch)
    // While a later landing has yet to reach the branch, ours is pushed alone, unless it was
    // dropped.
    const outgoing = 'status' in newest ? first : newest
    if ('status' in newest && !(await isOnBranch(project.repository, first))) {
      return storePublication(project, branch, newest)
    }
    const publication = publicationFor(outgoing, await pushUnlessHeld(project, outgoing, initiator))
    return storePublication(project, branch, publication, outgoing)
  })
}
