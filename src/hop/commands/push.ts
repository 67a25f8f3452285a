import { targetBranch } from '../checkout/choose-branch.js'
import { Blocked } from '../checkout/obstacles.js'
import { catchUp } from '../landing/catch-up.js'
import type { Project } from '../project.js'
import { publish, type Published } from '../publication/publish.js'
import { requirePublished } from '../publication/verdict.js'
import type { State } from '../store/state-format.js'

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
