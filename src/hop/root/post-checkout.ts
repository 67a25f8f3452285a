import { locateRepository } from '../../git/discovery.js'
import { operationUnderWay, readHead } from '../../git/head.js'
import { findProject, type Host } from '../project.js'
import { catchUp } from './catch-up.js'
import type { Sync } from './obstacles.js'

/** Reconciles the root after Git checked out a branch. Undefined where that is not Hop's business. */
export async function afterCheckout(host: Host): Promise<Sync | undefined> {
  const project = await findProject(host)
  const isRoot = project?.repository.root === locateRepository(host.cwd, host.env)?.root
  if (!project || !isRoot || operationUnderWay(project.repository)) return undefined
  const { ref } = readHead(project.repository)
  return ref ? (await catchUp(project, ref)).sync : undefined
}
