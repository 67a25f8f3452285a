// The last step of a landing: accepts candidates that have passed, and writes them into the root.
import { stopIfCancelled } from '../../system/command-scope.js'
import { obstacleTo, type Sync } from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { rehearseMove, withCheckoutPlan, writeCheckout } from '../checkout/write.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import type { Input } from '../store/proof-format.js'
import type { UnsavedState } from '../store/state-format.js'
import { acceptStates } from './candidate.js'
import { mirrorHead, requireNoPendingReplay } from './catch-up.js'
import { type PreparedRoot, prepareRoot, requireNoEditInTheWay } from './prepare-root.js'

export interface Destination {
  /** A full ref name. */
  branch: string
  input: Input
  /** False leaves the root's files, branch and index alone. */
  intoRoot: boolean
  /** A busy root is no refusal: the landing is accepted, and the root catches up later. */
  mayDefer?: boolean
}

/** Finds what is in the way of `tree` before time is spent on a check. */
export async function dryRunCheckout(
  project: Project,
  destination: Destination,
  root: PreparedRoot,
  tree: string,
): Promise<void> {
  if (!destination.intoRoot) return
  const look = async (): Promise<void> => {
    if (project.lineages.get(root.branch)?.head.id !== root.head.id) return
    if (root.busy) return requireNoEditInTheWay(project, root, tree)
    await rehearseMove(project, { from: treeToMoveFrom(project, destination), to: tree })
  }
  // The first try takes no lock, since a filter may download. A landing under way can make it fail.
  await look().catch(() => withAcceptanceLock(project, look))
}

/**
 * Accepts a chain of candidates in one transaction, which `inTransaction` may refuse by throwing.
 * Undefined if the accepted head has moved.
 */
export function swapHead(
  project: Project,
  destination: Destination,
  chain: readonly UnsavedState[],
  inTransaction?: () => void,
): Promise<{ sync?: Sync } | undefined> {
  const { branch, intoRoot } = destination
  const tip = chain.at(-1)!.state
  const accept = async (): Promise<void> => {
    stopIfCancelled()
    await acceptStates(project, chain, inTransaction)
    await mirrorHead(project)
  }
  return withAcceptanceLock(project, async () => {
    const root = await prepareRoot(project, destination)
    if (root.head.id !== chain[0]!.state.baseId) return undefined
    if (!intoRoot || root.busy) {
      await requireNoEditInTheWay(project, root, tip.tree)
      await accept()
      return { sync: root.busy }
    }
    const from = treeToMoveFrom(project, destination)
    return withCheckoutPlan(project, { from, to: tip.tree }, async (checkout) => {
      await accept()
      const obstacle = await obstacleTo(async () => {
        await writeCheckout(project, checkout, from, tip)
        await projectHead(project, { branch, head: tip, onBranch: root.onBranch })
        requireNoPendingReplay(project, branch)
      })
      return { sync: obstacle ?? { status: 'synced' } }
    })
  })
}

/** The tree that the root's files hold now. For a capture, that includes the captured edits. */
function treeToMoveFrom(project: Project, { input }: Destination): string {
  return input.kind === 'capture' ? input.tree : project.lineages.checkedOut()!.tree
}
