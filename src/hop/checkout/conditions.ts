// The eight conditions under which the branch and the index may follow an accepted state.
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import type { GitChange } from '../../git/objects/entry.js'
import { hasObject } from '../../git/objects/objects.js'
import { branchName } from '../../git/refs/branch-name.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { Lineage } from '../store/lineage.js'
import type { State } from '../store/state-format.js'
import { branchTip, isUnborn } from '../store/unborn.js'
import { lookForChanges } from './compare-files.js'
import {
  Blocked,
  blockedAt,
  requireNoLock,
  requireNoOperation,
  requireNothingStaged,
  requireOnBranch,
} from './obstacles.js'

const RUN_SYNC = "run 'git hop sync'"

/**
 * Proves that the branch may go from `lineage.onBranch` to `lineage.head`, or throws Blocked.
 * Causes are tested before their effects: a rebase is named, not the detached HEAD that comes with
 * it. Returns the changed paths that the sparse checkout leaves off the disk.
 */
export async function proveProjection(
  project: Project,
  lineage: Lineage,
  changes: readonly GitChange[],
  { ownsIndex = false } = {},
): Promise<TreePath[]> {
  const { branch, head, onBranch } = lineage
  if (!(await isIntact(project, head))) {
    const message = `the objects of '${head.id}' are missing, or do not match hop.db`
    throw new Blocked('accepted_damaged', message, `${RUN_SYNC}, which makes the commit anew`)
  }
  if (project.lineages.get(branch)?.head.id !== head.id) {
    throw new Blocked('head_moved', `'${head.id}' is no longer the accepted head`, RUN_SYNC)
  }
  requireNoOperation(project.repository)
  requireNoLock(project.repository, branch, ownsIndex)
  requireOnBranch(project.repository, branch)
  if (!(await isFastForward(project.repository, lineage))) {
    const message = `'${branchName(branch)}' has moved, so '${head.id}' is not a fast-forward`
    throw new Blocked('not_fast_forward', message, RUN_SYNC)
  }
  if (project.lineages.checkedOut()?.id !== head.id) {
    throw new Blocked('not_materialized', `your files do not hold '${head.id}' yet`, RUN_SYNC)
  }
  await requireNothingStaged(project.repository, [onBranch, head])
  const { missing, sparse } = await lookForChanges(project, changes)
  if (missing.length === 0) return sparse
  throw blockedAt(
    'root_differs',
    missing,
    (list) => `your checkout does not hold the accepted version of ${list}`,
    "run 'git hop sync' if that is an older version, or 'git hop capture' if you meant it",
  )
}

export async function isIntact(project: Project, state: State): Promise<boolean> {
  const { repository } = project
  const objects = [state.commit, state.tree].filter((oid) => oid !== formatOfId(oid).emptyTree)
  const present = await Promise.all(objects.map((oid) => hasObject(repository, oid)))
  if (present.includes(false) || !project.states.digestHolds(state)) return false
  return (await readCommit(repository, state.commit)).tree === state.tree
}

async function isFastForward(
  repository: Repository,
  { branch, head, onBranch }: Lineage,
): Promise<boolean> {
  const tip = branchTip(repository, branch)
  if (tip !== onBranch.commit) return false
  return isUnborn(tip) || isAncestor(repository, tip, head.commit)
}
