// Work on the root that was interrupted, and the way out of it when it cannot be finished.
import { targetBranch } from '../../checkout/choose-branch.js'
import { catchUp, importUserCommits } from '../../landing/catch-up.js'
import { interruption } from '../../landing/interrupted.js'
import { withAcceptanceLock, withHopLock } from '../../locks.js'
import type { Project } from '../../project.js'
import { problem, type Repairable } from './finding.js'

/** Obstacles that pass, or that the user can remove. The interrupted work waits for them. */
const WORTH_WAITING_FOR =
  /^(operation_under_way|git_locked|index_busy|disk_full|no_access|io_error)$/

export function examineRoot(project: Project): Promise<Repairable[]> {
  // With the lock, a landing that is under way is not taken for one that was killed.
  return withHopLock(project, 'accept', () => {
    const what = project.lineages.checkedOut()
      ? interruption(project)
      : 'the set-up was interrupted'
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
  const projection = project.pending.get('projection')
  const kind = project.pending.get('rewrite') || !projection ? 'rewrite' : 'projection'
  if (projection && reason === 'stale_index_commit') {
    // The user's commit reverted the landings by accident, so they are replayed on top of it.
    const [onBranch, head] = [
      project.states.get(projection.from),
      project.states.get(projection.to),
    ]
    const branch = head.branch!
    project.replays.add(branch, project.lineages.notOnBranch({ branch, head, onBranch }))
  }
  project.pending.clear(kind)
  project.audit.add('root.abandoned', null, { kind, reason })
}
