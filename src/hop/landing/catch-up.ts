// Takes in what the user did in the root, and brings the root up to the accepted head.
import { readHead } from '../../git/refs/read.js'
import { mirrorRef } from '../../git/refs/write.js'
import { followBranch } from './adopt.js'
import type { Project } from '../project.js'
import {
  ACCEPTED_REF,
  type Lineage,
  readLineage,
  readMarker,
  setMarker,
  unreceived,
  withAcceptanceLock,
} from '../store/lineage.js'
import { owedTo } from '../store/pending-replays.js'
import type { State } from '../store/state.js'
import {
  asObstacle,
  Blocked,
  requireNoOperation,
  requireNothingStaged,
  requireOnBranch,
  type Sync,
} from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { finishProjection, finishRewrite, withdrawUnprojected } from '../checkout/recovery.js'
import { withMove, writeMove } from '../checkout/write.js'

export interface CaughtUp {
  /** The accepted head of the branch that was asked for. */
  head: State
  /** Concerns the branch that the root is on. */
  sync: Sync
}

/** For a command that has a job of its own: a root that is not free is reported, not thrown. */
export async function catchUp(project: Project, branch: string): Promise<CaughtUp> {
  await fetchAhead(project)
  return withAcceptanceLock(project, async () => {
    const { lineage, obstacle } = await takeIn(project, branch)
    const ofRoot = readLineage(project, readMarker(project)?.branch ?? branch)!
    const report = (error: unknown): Sync => asObstacle(error).data
    const sync = obstacle?.data ?? (await advanceRoot(project, ofRoot).catch(report))
    return { head: lineage.head, sync }
  })
}

/**
 * Plans the next move of the root with no lock held, so that nobody waits while a filter or a partial
 * clone downloads. Whatever fails here is met again under the lock.
 */
export async function fetchAhead(project: Project): Promise<void> {
  const marker = readMarker(project)
  if (!marker) return
  const { ref } = readHead(project.repository)
  const lineage = ref ? readLineage(project, ref) : undefined
  if (!lineage || lineage.head.id === lineage.received.id) return
  const from = marker.branch === ref ? marker : lineage.received
  await withMove(project, { from: from.tree, to: lineage.head.tree }, () => {}).catch(() => {})
}

export interface TakenIn {
  lineage: Lineage
  /** Why interrupted work could not be finished. The root must then be left alone. */
  obstacle?: Blocked
}

/** Finishes interrupted work, adopts commits and corrects the marker. Needs the acceptance lock. */
export async function takeIn(project: Project, branch: string): Promise<TakenIn> {
  let obstacle: Blocked | undefined
  try {
    await finishRewrite(project)
    await finishProjection(project)
    await withdrawUnprojected(project)
  } catch (error) {
    obstacle = asObstacle(error)
  }
  const follow = async (name: string): Promise<Lineage> =>
    (obstacle && readLineage(project, name)) ?? followBranch(project, name)

  const { ref } = readHead(project.repository)
  const current = ref ? await follow(ref) : undefined
  if (current && !obstacle && readMarker(project)?.branch !== ref) {
    setMarker(project, current.received)
  }
  const lineage = current && ref === branch ? current : await follow(branch)
  await mirrorHead(project)
  return { lineage, obstacle }
}

/** Points refs/hop/accepted at the head of the root's lineage. */
export async function mirrorHead(project: Project): Promise<void> {
  const branch = readMarker(project)?.branch
  const lineage = branch ? readLineage(project, branch) : undefined
  if (lineage) await mirrorRef(project.repository, ACCEPTED_REF, lineage.head.commit)
}

/** Writes the head's files if they are not there, and projects. Throws Blocked. */
export async function advanceRoot(
  project: Project,
  lineage: Lineage,
  { rewritesOlder = false } = {},
): Promise<Sync> {
  const { branch, head, received } = lineage
  if (head.id !== received.id) {
    const marker = await requireFreeRoot(project, lineage)
    if (marker.id !== head.id || rewritesOlder) {
      const states = rewritesOlder ? [received, ...unreceived(project, lineage)] : []
      const move = { from: marker.tree, to: head.tree, older: states.map(({ tree }) => tree) }
      await withMove(project, move, (checkout) => writeMove(project, checkout, marker.tree, head))
    }
    await projectHead(project, lineage)
  }
  requireNothingOwed(project, branch)
  return { status: head.id === received.id ? 'current' : 'synced' }
}

/** Whether files may be written into the root now. Returns the marker. Throws Blocked. */
export async function requireFreeRoot(project: Project, lineage: Lineage): Promise<State> {
  requireNoOperation(project)
  requireOnBranch(project, lineage.branch)
  const marker = readMarker(project) ?? lineage.received
  await requireNothingStaged(project, [lineage.received, marker])
  return marker
}

export function requireNothingOwed(project: Project, branch: string): void {
  const [owed] = owedTo(project, branch)
  if (!owed) return
  throw new Blocked(
    'accepted_conflicts',
    `'${owed.id}' was accepted, but conflicts with what was committed since`,
    `run 'git hop sync' for a workspace to reconcile it in, or drop it with 'git hop undo ${owed.id}'`,
  )
}
