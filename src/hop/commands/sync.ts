// `sync` and `sync-git`, whose only job is to update the root. For them an obstacle is a failure.
import { targetBranch } from '../checkout/choose-branch.js'
import { isIntact } from '../checkout/conditions.js'
import { Blocked, type Sync } from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { finishProjection } from '../checkout/recovery.js'
import { advanceRoot, fetchAhead, importUserCommits } from '../landing/catch-up.js'
import { openConflict } from '../landing/reconciliation.js'
import { rebuildUnreceived, replayOf } from '../landing/user-commits.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { mergeByGit } from '../proof/verify.js'
import { type Published, withPushIfDue } from '../publication/publish.js'
import { isBehind } from '../store/lineage.js'
import type { State } from '../store/state-format.js'
import { branchTip } from '../store/unborn.js'

export interface Synced extends Sync {
  /** The accepted head. */
  state: State
}

/** Brings the root up to the accepted head, also where a file holds an older accepted version. */
export async function sync(project: Project): Promise<Synced & Published> {
  return withPushIfDue(project, await syncRoot(project))
}

/** The projection alone. It never writes a visible file. */
export async function syncGit(project: Project): Promise<Synced & Published> {
  return withPushIfDue(project, await syncBranch(project))
}

async function syncRoot(project: Project): Promise<Synced> {
  const branch = targetBranch(project)
  await fetchAhead(project)
  try {
    return await withAcceptanceLock(project, async () => {
      const interrupted = project.pending.any()
      const before = project.lineages.get(branch)
      if (before && isBehind(before) && !(await isIntact(project, before.head))) {
        await rebuildUnreceived(project, before)
      }
      const { lineage, obstacle } = await importUserCommits(project, branch)
      if (obstacle) throw obstacle
      const { status } = await advanceRoot(project, lineage, { rewritesOlder: true })
      return { status: interrupted ? 'synced' : status, state: lineage.head }
    })
  } catch (error) {
    if (!(error instanceof Blocked && error.code === 'accepted_conflicts')) throw error
    const { head } = project.lineages.get(branch)!
    const replay = replayOf(project, project.replays.pendingOn(branch)[0]!)
    const merged = await mergeByGit(project, head, replay.input)
    throw await openConflict(project, head, replay, merged)
  }
}

function syncBranch(project: Project): Promise<Synced> {
  return withAcceptanceLock(project, async () => {
    const interrupted = project.pending.any()
    await finishProjection(project)
    let lineage = project.lineages.inRoot() ?? project.lineages.get(targetBranch(project))
    const nothingToMove =
      !isBehind(lineage) || lineage?.head.commit === branchTip(project.repository, lineage!.branch)
    if (!lineage || (nothingToMove && !project.pending.get('rewrite'))) {
      lineage = (await importUserCommits(project, targetBranch(project))).lineage
    }
    const behind = isBehind(lineage)
    if (behind) await projectHead(project, lineage)
    return { status: behind || interrupted ? 'synced' : 'current', state: lineage.head }
  })
}
