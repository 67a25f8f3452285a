import { readHead } from '../../git/refs/read.js'
import { listRefs } from '../../git/refs/write.js'
import { detachedHead, targetBranch } from '../checkout/target-branch.js'
import { mirrorHead } from '../landing/catch-up.js'
import { followBranch } from '../landing/user-commits.js'
import { withAcceptanceLock } from '../locks.js'
import { ensureProject, findProject } from '../open-project.js'
import { findRoot, type Host } from '../project.js'
import { readCheckedOut, readLineage, setCheckedOut } from '../store/lineage.js'
import type { State } from '../store/state.js'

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
    const checkedOut = readCheckedOut(project)
    const { head, onBranch } = readLineage(project, branch) ?? (await followBranch(project, branch))
    if (!checkedOut) setCheckedOut(project, onBranch)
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
  if (project && readCheckedOut(project)) return targetBranch(project)
  const here = [...(await listRefs(repository, 'refs/heads/'))].filter(([, tip]) => tip === commit)
  if (here.length !== 1) throw detachedHead()
  return here[0]![0]
}
