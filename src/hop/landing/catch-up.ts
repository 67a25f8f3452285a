// Imports what the user did in the root, and brings the root up to the accepted head.
import { readHead } from '../../git/refs/read.js'
import { mirrorRef } from '../../git/refs/write.js'
import {
  asObstacle,
  Blocked,
  requireNoOperation,
  requireNothingStaged,
  requireOnBranch,
  type Sync,
} from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { finishProjection, finishRewrite, revertUnprojectedFiles } from '../checkout/recovery.js'
import { rehearseMove, withCheckoutPlan, writeCheckout } from '../checkout/write.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { ACCEPTED_REF, isBehind, type Lineage } from '../store/lineage.js'
import type { State } from '../store/state-format.js'
import { followBranch } from './user-commits.js'

export interface CaughtUp {
  /** The accepted head of the branch that was asked for. */
  head: State
  /** How far the root caught up with its own branch, which may be another one. */
  sync: Sync
}

/** Updates the root if it can. An obstacle is returned in `sync`, and is not thrown. */
export async function catchUp(project: Project, branch: string): Promise<CaughtUp> {
  await fetchAhead(project)
  return withAcceptanceLock(project, async () => {
    const { lineage, obstacle } = await importUserCommits(project, branch)
    const ofRoot = project.lineages.inRoot() ?? lineage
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
  const checkedOut = project.lineages.checkedOut()
  if (!checkedOut) return
  const { ref } = readHead(project.repository)
  const lineage = project.lineages.get(ref)
  if (!lineage || !isBehind(lineage)) return
  const from = checkedOut.branch === ref ? checkedOut : lineage.onBranch
  await rehearseMove(project, { from: from.tree, to: lineage.head.tree }).catch(() => {})
}

export interface Imported {
  lineage: Lineage
  /** Why interrupted work could not be finished. The root must then be left alone. */
  obstacle?: Blocked
}

/**
 * Finishes interrupted work, then makes accepted states of the commits that the user has made.
 * Needs the acceptance lock.
 */
export async function importUserCommits(project: Project, branch: string): Promise<Imported> {
  let obstacle: Blocked | undefined
  try {
    await finishRewrite(project)
    await finishProjection(project)
    await revertUnprojectedFiles(project)
  } catch (error) {
    obstacle = asObstacle(error)
  }
  const follow = async (name: string): Promise<Lineage> =>
    (obstacle && project.lineages.get(name)) ?? followBranch(project, name)

  const { ref } = readHead(project.repository)
  const current = ref ? await follow(ref) : undefined
  if (current && !obstacle && project.lineages.checkedOut()?.branch !== ref) {
    project.lineages.setCheckedOut(current.onBranch)
  }
  const lineage = current && ref === branch ? current : await follow(branch)
  await mirrorHead(project)
  return { lineage, obstacle }
}

/** Points refs/hop/accepted at the head of the root's lineage. */
export async function mirrorHead(project: Project): Promise<void> {
  const lineage = project.lineages.inRoot()
  if (lineage) await mirrorRef(project.repository, ACCEPTED_REF, lineage.head.commit)
}

/** Writes the accepted head's files, then moves the branch and the index. Throws Blocked. */
export async function advanceRoot(
  project: Project,
  lineage: Lineage,
  { rewritesOlder = false } = {},
): Promise<Sync> {
  const { branch, head, onBranch } = lineage
  if (isBehind(lineage)) {
    const checkedOut = await requireFreeRoot(project, lineage)
    if (checkedOut.id !== head.id || rewritesOlder) {
      const states = rewritesOlder ? [onBranch, ...project.lineages.notOnBranch(lineage)] : []
      const move = { from: checkedOut.tree, to: head.tree, older: states.map(({ tree }) => tree) }
      await withCheckoutPlan(project, move, (checkout) =>
        writeCheckout(project, checkout, checkedOut.tree, head),
      )
    }
    await projectHead(project, lineage)
  }
  requireNoPendingReplay(project, branch)
  return { status: isBehind(lineage) ? 'synced' : 'current' }
}

/** Throws Blocked unless files may be written into the root now. Returns the checked-out state. */
export async function requireFreeRoot(project: Project, lineage: Lineage): Promise<State> {
  requireNoOperation(project.repository)
  requireOnBranch(project.repository, lineage.branch)
  const checkedOut = project.lineages.checkedOut() ?? lineage.onBranch
  await requireNothingStaged(project.repository, [lineage.onBranch, checkedOut])
  return checkedOut
}

export function requireNoPendingReplay(project: Project, branch: string): void {
  const [pending] = project.replays.pendingOn(branch)
  if (!pending) return
  throw new Blocked(
    'accepted_conflicts',
    `'${pending.id}' was accepted, but conflicts with what was committed since`,
    `run 'git hop sync' for a workspace to reconcile it in, or drop it with 'git hop undo ${pending.id}'`,
  )
}
