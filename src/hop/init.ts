import { readHead } from '../git/head.js'
import { ensureProject, findProject, findRoot, type Host } from './project.js'
import { followBranch } from './acceptance/adopt.js'
import { mirrorHead } from './root/catch-up.js'
import {
  detachedHead,
  readLineage,
  readMarker,
  setMarker,
  targetBranch,
  withAcceptanceLock,
} from './states/lineage.js'
import type { State } from './states/state.js'

export interface Initialized {
  root: string
  /** The accepted head. */
  state: State
  /** False if Hop was set up here before. */
  created: boolean
}

/** Sets Hop up, with HEAD as the first accepted state. Moves no branch, index or file. */
export async function init(host: Host): Promise<Initialized> {
  if (!readHead(findRoot(host)).ref && !(await findProject(host))) throw detachedHead()
  const project = await ensureProject(host)
  const branch = targetBranch(project)
  return withAcceptanceLock(project, async () => {
    const marker = readMarker(project)
    const { head, received } = readLineage(project, branch) ?? (await followBranch(project, branch))
    if (!marker) setMarker(project, received)
    await mirrorHead(project)
    return { root: project.repository.root, state: head, created: !marker }
  })
}
