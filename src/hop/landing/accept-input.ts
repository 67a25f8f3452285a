// The one way in which a proposal, an undo, a capture or a pull becomes an accepted state.
//
// The slow part (merge, hooks, check, signing) runs without the acceptance lock. Then the lock is
// taken, the root is checked again, and the head is swapped. If it has moved, all is repeated.
import { stopIfCancelled } from '../../system/command-scope.js'
import { RaceError } from '../../system/errors.js'
import { obstacleTo, type Sync } from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { rehearseMove, withCheckoutPlan, writeCheckout } from '../checkout/write.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { newStateId } from '../proof/create-state.js'
import type { Evidence } from '../store/evidence.js'
import type { Input } from '../store/proof-format.js'
import type { State, UnsavedState } from '../store/state-format.js'
import {
  acceptState,
  buildAcceptedState,
  commitMessage,
  type Labels,
  mergeAndProve,
} from './candidate.js'
import { mirrorHead, requireNoPendingReplay } from './catch-up.js'
import { type GateResults, type Gates, passGates } from './hooks-and-check.js'
import { prepareRoot } from './prepare-root.js'
import { openConflict } from './reconciliation.js'

const MAX_ROUNDS = 3

export interface AcceptRequest extends Gates {
  /** A full ref name. */
  branch: string
  input: Input
  labels: Labels
  /** False leaves the root's files, branch and index alone. */
  intoRoot: boolean
}

export interface Accepted extends GateResults {
  state: State
  /** How far the root caught up. Absent if it was left alone. */
  sync?: Sync
}

export async function acceptInput(project: Project, request: AcceptRequest): Promise<Accepted> {
  const { input, labels } = request
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { head } = await withAcceptanceLock(project, () => prepareRoot(project, request))
    const built = await mergeAndProve(project, head, input)
    if ('conflicted' in built) throw await openConflict(project, head, request, built.conflicted)
    const { proof } = built
    const { tree } = proof
    if (request.intoRoot) await dryRunCheckout(project, request, head, tree)

    const id = newStateId('accepted')
    const owners = { attemptId: labels.attemptId, stateId: input.state }
    const proposed = { head, tree, message: commitMessage(id, labels), ...owners }
    const { message, ...checked } = await passGates(project, request, proposed)
    const unsaved = await buildAcceptedState(project, { id, head, proof, message, labels })
    const swapped = await withAcceptanceLock(project, () =>
      swapHead(project, request, unsaved, checked.evidence),
    )
    if (swapped) return { ...swapped, ...checked }
  }
  throw new RaceError('lost_race', `the accepted head moved in each of ${MAX_ROUNDS} rounds`, {
    next: 'run the command again',
  })
}

/** Finds what is in the way before time is spent on a check. */
async function dryRunCheckout(
  project: Project,
  request: AcceptRequest,
  head: State,
  tree: string,
): Promise<void> {
  const look = async (): Promise<void> => {
    if (project.lineages.get(request.branch)?.head.id !== head.id) return
    await rehearseMove(project, { from: treeToMoveFrom(project, request), to: tree })
  }
  // The first try takes no lock, since a filter may download. A landing under way can make it fail.
  await look().catch(() => withAcceptanceLock(project, look))
}

/** Accepts the state, and writes it into the root. Undefined if the accepted head has moved. */
async function swapHead(
  project: Project,
  request: AcceptRequest,
  unsaved: UnsavedState,
  evidence: Evidence | undefined,
): Promise<Pick<Accepted, 'state' | 'sync'> | undefined> {
  const { head, onBranch } = await prepareRoot(project, request)
  if (head.id !== unsaved.state.baseId) return undefined
  const accept = async (): Promise<State> => {
    stopIfCancelled()
    const state = await acceptState(project, unsaved, ({ id }) => {
      if (evidence) project.audit.add('landing.checked', id, { evidence: evidence.id })
    })
    await mirrorHead(project)
    return state
  }
  if (!request.intoRoot) return { state: await accept() }

  const from = treeToMoveFrom(project, request)
  return withCheckoutPlan(project, { from, to: unsaved.state.tree }, async (checkout) => {
    const state = await accept()
    const obstacle = await obstacleTo(async () => {
      await writeCheckout(project, checkout, from, state)
      await projectHead(project, { branch: request.branch, head: state, onBranch })
      requireNoPendingReplay(project, request.branch)
    })
    return { state, sync: obstacle ?? { status: 'synced' } }
  })
}

/** The tree that the root's files hold now. For a capture, that includes the captured edits. */
function treeToMoveFrom(project: Project, { input }: AcceptRequest): string {
  return input.kind === 'capture' ? input.tree : project.lineages.checkedOut()!.tree
}
