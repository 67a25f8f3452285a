// Work on the root that was interrupted, and the way out of it when it cannot be finished.
import { targetBranch } from '../../checkout/target-branch.js'
import { catchUp, importUserCommits } from '../../landing/catch-up.js'
import { interruption } from '../../landing/interrupted.js'
import { withAcceptanceLock, withHopLock } from '../../locks.js'
import type { Project } from '../../project.js'
import { audit } from '../../store/audit.js'
import { notOnBranch, readCheckedOut } from '../../store/lineage.js'
import { clearPending, readPending } from '../../store/pending.js'
import { addPendingReplays } from '../../store/pending-replays.js'
import { getState } from '../../store/states.js'
import { problem, type Repairable } from './finding.js'

/** Obstacles that pass, or that the user can remove. The interrupted work waits for them. */
const WORTH_WAITING_FOR =
  /^(operation_under_way|git_locked|index_busy|disk_full|no_access|io_error)$/

export function examineRoot(project: Project): Promise<Repairable[]> {
  // With the lock, a landing that is under way is not taken for one that was killed.
  return withHopLock(project, 'accept', () => {
    const what = readCheckedOut(project) ? interruption(project) : 'the set-up was interrupted'
    return what ? [problem('interrupted', what, () => finishOrLeave(project))] : []
  })
}

async function finishOrLeave(project: Project): Promise<void> {
  const branch = targetBranch(project)
  await withAcceptanceLock(project, async () => {
    const { obstacle } = await importUserCommits(project, branch)
    if (!obstacle) return
    if (WORTH_WAITING_FOR.test(obstacle.code)) throw obstacle
    project.database.transaction(() => giveUp(project, obstacle.code))
  })
  await catchUp(project, branch)
}

/** Leaves the files and the user's commits as they are. What was accepted stays accepted. */
function giveUp(project: Project, reason: string): void {
  const projection = readPending(project, 'projection')
  const kind = readPending(project, 'rewrite') || !projection ? 'rewrite' : 'projection'
  if (projection && reason === 'stale_index_commit') {
    // The user's commit reverted the landings by accident, so they are replayed on top of it.
    const [onBranch, head] = [getState(project, projection.from), getState(project, projection.to)]
    const branch = head.branch!
    addPendingReplays(project, branch, notOnBranch(project, { branch, head, onBranch }))
  }
  clearPending(project, kind)
  audit(project, 'root.abandoned', null, { kind, reason })
}
