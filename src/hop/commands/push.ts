import { targetBranch } from '../checkout/choose-branch.js'
import { Blocked } from '../checkout/obstacles.js'
import { catchUp } from '../landing/catch-up.js'
import type { Project } from '../project.js'
import { announceCommit } from '../publication/post-commit.js'
import { publish, type Published } from '../publication/publish.js'
import { requirePublished } from '../publication/verdict.js'
import type { State } from '../store/state-format.js'

export interface Pushed extends Published {
  /** The accepted head. */
  state: State
  notes?: string[]
}

/** Publishes the accepted head, whatever the automatic push was held for, and runs `post-commit`. */
export async function push(project: Project): Promise<Pushed> {
  const branch = targetBranch(project)
  const { head, sync } = await catchUp(project, branch)
  const pushed = { state: head, publication: await publish(project, branch, 'user') }
  if (pushed.publication.reason === 'not_projected' && sync.status === 'blocked') {
    throw new Blocked(sync.reason!, sync.message!, sync.next!, sync.paths)
  }
  requirePublished(pushed)
  const notes = await announceCommit(project, { ...head, branch }, pushed.publication)
  return notes.length > 0 ? { ...pushed, notes } : pushed
}
