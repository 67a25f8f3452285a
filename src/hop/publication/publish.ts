// The push of a branch's accepted head: by itself after a landing, or at the user's word.
import { isInsidePush } from '../../git/remotes/remote.js'
import type { Project } from '../project.js'
import { catchUp } from '../landing/catch-up.js'
import { Blocked } from '../checkout/obstacles.js'
import { targetBranch } from '../store/lineage.js'
import type { State } from '../store/state.js'
import { send, withNetworkLock } from './send.js'
import { isOnBranch, outgoingOf, publicationOf, storePublication } from './state.js'
import { type Publication, publicationFor, requirePublished } from './verdict.js'

export interface Published {
  publication: Publication
}

/** Publishes the accepted head, with whatever the automatic push was held for. */
export async function push(project: Project): Promise<Published & { state: State }> {
  const branch = targetBranch(project)
  const { head, sync } = await catchUp(project, branch)
  const pushed = { state: head, publication: await publish(project, branch, 'user') }
  if (pushed.publication.reason === 'not_projected' && sync.status === 'blocked') {
    throw new Blocked(sync.reason!, sync.message!, sync.next!, sync.paths)
  }
  requirePublished(pushed)
  return pushed
}

/** Adds the automatic push to a command's result. Call it with no lock held. */
export async function published<Result extends { state: State }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  return { ...result, publication: await publish(project, result.state.branch!, 'automatic') }
}

/** As `published`, for a command that has nothing to push, and so must not wait for the network. */
export async function unpublished<Result extends { state: State }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  const branch = result.state.branch!
  const publication = storePublication(project, branch, await publicationOf(project, branch))
  return { ...result, publication }
}

/** Pushes if the command moved the branch, or if an earlier one was stopped before its push. */
export async function publishedIfDue<Result extends { state: State; status: string }>(
  project: Project,
  result: Result,
): Promise<Result & Published> {
  const looked = await unpublished(project, result)
  const isDue = result.status === 'synced' || looked.publication.reason === 'not_pushed'
  return isDue ? published(project, result) : looked
}

async function publish(
  project: Project,
  branch: string,
  wish: 'automatic' | 'user',
): Promise<Publication> {
  // Called from our own pre-push hook, it would wait for ever for the push that waits for it.
  if (isInsidePush(project.repository)) return publicationOf(project, branch)
  const first = await outgoingOf(project, branch)
  if ('status' in first) return storePublication(project, branch, first)
  return withNetworkLock(project, async () => {
    // Of the landings that waited here, the first pushes for all.
    const newest = await outgoingOf(project, branch)
    // If a later landing is half way, this one goes alone, unless the user has dropped it.
    const outgoing = 'status' in newest ? first : newest
    if ('status' in newest && !(await isOnBranch(project, first))) {
      return storePublication(project, branch, newest)
    }
    const publication = publicationFor(outgoing, await send(project, outgoing, wish))
    return storePublication(project, branch, publication, outgoing)
  })
}
