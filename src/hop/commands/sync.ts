// The two commands whose only job is the root. For them an obstacle is a failure.
import { replayOf, rebuildUnreceived } from '../landing/adopt.js'
import { conflictOf } from '../landing/reconciliation.js'
import type { Project } from '../project.js'
import { rulingOn } from '../proof/verify.js'
import { type Published, publishedIfDue } from '../publication/publish.js'
import { readLineage, readMarker, targetBranch, withAcceptanceLock } from '../store/lineage.js'
import { owedTo } from '../store/pending-replays.js'
import type { State } from '../store/state.js'
import { branchTip } from '../store/unborn.js'
import { advanceRoot, fetchAhead, takeIn } from '../landing/catch-up.js'
import { isIntact } from '../checkout/conditions.js'
import { Blocked, type Sync } from '../checkout/obstacles.js'
import { isPending, readPending } from '../store/pending.js'
import { projectHead } from '../checkout/projection.js'
import { finishProjection } from '../checkout/recovery.js'

export interface Synced extends Sync {
  /** The accepted head. */
  state: State
}

/** Brings the root up to the accepted head, also where a file holds an older accepted version. */
export async function sync(project: Project): Promise<Synced & Published> {
  return publishedIfDue(project, await syncRoot(project))
}

/** The projection alone. It never writes a visible file. */
export async function syncGit(project: Project): Promise<Synced & Published> {
  return publishedIfDue(project, await syncBranch(project))
}

async function syncRoot(project: Project): Promise<Synced> {
  const branch = targetBranch(project)
  await fetchAhead(project)
  try {
    return await withAcceptanceLock(project, async () => {
      const interrupted = isPending(project)
      const before = readLineage(project, branch)
      if (
        before &&
        before.head.id !== before.received.id &&
        !(await isIntact(project, before.head))
      ) {
        await rebuildUnreceived(project, before)
      }
      const { lineage, obstacle } = await takeIn(project, branch)
      if (obstacle) throw obstacle
      const { status } = await advanceRoot(project, lineage, { rewritesOlder: true })
      return { status: interrupted ? 'synced' : status, state: lineage.head }
    })
  } catch (error) {
    if (!(error instanceof Blocked && error.code === 'accepted_conflicts')) throw error
    const { head } = readLineage(project, branch)!
    const replay = replayOf(project, owedTo(project, branch)[0]!)
    throw await conflictOf(project, head, replay, await rulingOn(project, head, replay.input))
  }
}

function syncBranch(project: Project): Promise<Synced> {
  return withAcceptanceLock(project, async () => {
    const interrupted = isPending(project)
    await finishProjection(project)
    let lineage = readLineage(project, readMarker(project)?.branch ?? targetBranch(project))
    const nothingToMove =
      lineage?.head.id === lineage?.received.id ||
      lineage?.head.commit === branchTip(project.repository, lineage!.branch)
    if (!lineage || (nothingToMove && !readPending(project, 'rewrite'))) {
      lineage = (await takeIn(project, targetBranch(project))).lineage
    }
    const behind = lineage.head.id !== lineage.received.id
    if (behind) await projectHead(project, lineage)
    return { status: behind || interrupted ? 'synced' : 'current', state: lineage.head }
  })
}
