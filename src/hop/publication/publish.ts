// The push of a branch's accepted head: by itself after a landing, or at the user's word.
import { isInsidePush } from '../../git/remotes/remote.js'
import type { Project } from '../project.js'
import type { Publication } from '../store/publications.js'
import type { State } from '../store/state-format.js'
import { pushUnlessHeld, withNetworkLock } from './push-commit.js'
import { isOnBranch, outgoingOf, publicationOf, storePublication } from './status.js'
import { publicationFor } from './verdict.js'

export interface Published {
  publication: Publication
}

/** Adds the automatic push to a command's result. Call it with no lock held. */
export async function withAutomaticPush<Result extends { state: State }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  return { ...result, publication: await publish(project, result.state.branch!, 'automatic') }
}

/** As `withAutomaticPush`, for a command that has nothing to push, and so must not wait for the network. */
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
  const isDue = result.status === 'synced' || looked.publication.reason === 'not_pushed'
  return isDue ? withAutomaticPush(project, result) : looked
}

export async function publish(
  project: Project,
  branch: string,
  initiator: 'automatic' | 'user',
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
