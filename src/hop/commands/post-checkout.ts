import { readHead } from '../../git/refs/read.js'
import { locateRepository } from '../../git/repository/discovery.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import type { Sync } from '../checkout/obstacles.js'
import { catchUp } from '../landing/catch-up.js'
import { findProject } from '../open-project.js'
import type { Host } from '../project.js'

/** Reconciles the root after Git checked out a branch. Undefined where that is not Hop's business. */
export async function afterCheckout(host: Host): Promise<Sync | undefined> {
  const project = await findProject(host)
  const isRoot = project?.repository.root === locateRepository(host.cwd, host.env)?.root
  if (!project || !isRoot || operationUnderWay(project.repository)) return undefined
  const { ref } = readHead(project.repository)
  return ref ? (await catchUp(project, ref)).sync : undefined
}
