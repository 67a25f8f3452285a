import { readHead } from '../../git/refs/read.js'
import { listRefs } from '../../git/refs/write.js'
import { detachedHead, targetBranch } from '../checkout/choose-branch.js'
import { mirrorHead } from '../landing/catch-up.js'
import { followBranch } from '../landing/user-commits.js'
import { withAcceptanceLock } from '../locks.js'
import { ensureProject, findProject } from '../open-project.js'
import { findRoot, type Host } from '../project.js'
import type { State } from '../store/state-format.js'

export interface Initialized {
  root: string
  /** The accepted head. */
  state: State
  /** False if Hop was set up here before. */
  created: boolean
}

/** Sets Hop up, with HEAD as the first accepted state. Moves no branch, index or file. */
export async function init(host: Host): Promise<Initialized> {
  const branch = await firstBranch(host)
  const project = await ensureProject(host)
  return withAcceptanceLock(project, async () => {
    const checkedOut = project.lineages.checkedOut()
    const { head, onBranch } = project.lineages.get(branch) ?? (await followBranch(project, branch))
    if (!checkedOut) project.lineages.setCheckedOut(onBranch)
    await mirrorHead(project)
    return { root: project.repository.root, state: head, created: !checkedOut }
  })
}

/** Accepted states belong to a branch, so a detached HEAD must stand for one. Writes nothing. */
async function firstBranch(host: Host): Promise<string> {
  const repository = findRoot(host)
  const { ref, commit } = readHead(repository)
  if (ref) return ref
  const project = await findProject(host)
  if (project && project.lineages.checkedOut()) return targetBranch(project)
  const here = [...(await listRefs(repository, 'refs/heads/'))].filter(([, tip]) => tip === commit)
  if (here.length !== 1) throw detachedHead()
  return here[0]![0]
}
