// The one way in which a proposal, an undo, a capture or a pull becomes an accepted state.
//
// The slow part of a round (merge, hooks, check, signing) holds no lock. Only then is the
// acceptance lock taken, everything looked at again, and the head swapped.
import { RaceError } from '../../system/errors.js'
import type { Evidence } from '../store/evidence.js'
import { audit } from '../store/audit.js'
import type { Project } from '../project.js'
import type { Input } from '../proof/proof.js'
import { mirrorHead, requireNothingOwed } from './catch-up.js'
import { reportingObstacles, type Sync } from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { withMove, writeMove } from '../checkout/write.js'
import { type Draft, newStateId } from '../proof/create-state.js'
import { readLineage, readMarker, withAcceptanceLock } from '../store/lineage.js'
import type { State } from '../store/state.js'
import { admit, buildCandidate, commitMessage, draftAccepted, type Labels } from './candidate.js'
import { type Gates, passGates } from './gates.js'
import { prepare } from './prepare.js'
import { conflictOf } from './reconciliation.js'

const MOST_ROUNDS = 3

export interface Request extends Gates {
  /** A full ref name. */
  branch: string
  input: Input
  labels: Labels
  /** False leaves the root's files, branch and index alone. */
  intoRoot: boolean
}

export interface Accepted {
  state: State
  /** Absent if the root was left alone. */
  sync?: Sync
  evidence?: Evidence
  evidenceReused: boolean
  /** Remarks for the user. */
  notes?: string[]
}

export async function acceptInput(project: Project, request: Request): Promise<Accepted> {
  const { input, labels } = request
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { head } = await withAcceptanceLock(project, () => prepare(project, request))
    const built = await buildCandidate(project, head, input)
    if ('conflicted' in built) throw await conflictOf(project, head, request, built.conflicted)
    const { proof } = built
    const { tree } = proof
    if (request.intoRoot) await rehearse(project, request, head, tree)

    const id = newStateId('accepted')
    const owners = { attemptId: labels.attemptId, stateId: input.state }
    const proposed = { head, tree, message: commitMessage(id, labels), ...owners }
    const { message, ...checked } = await passGates(project, request, proposed)
    const draft = await draftAccepted(project, { id, head, proof, message, labels })
    const swapped = await withAcceptanceLock(project, () =>
      swap(project, request, draft, checked.evidence),
    )
    if (swapped) return { ...swapped, ...checked }
  }
  throw new RaceError('lost_race', `the accepted head moved in each of ${MOST_ROUNDS} rounds`, {
    next: 'run the command again',
  })
}

/** Finds what is in the way before time is spent on a check. */
async function rehearse(
  project: Project,
  request: Request,
  head: State,
  tree: string,
): Promise<void> {
  const look = async (): Promise<void> => {
    if (readLineage(project, request.branch)?.head.id !== head.id) return
    await withMove(project, { from: treeToMoveFrom(project, request), to: tree }, () => undefined)
  }
  // Unlocked, since a filter may download here. But another command's writing can mislead it.
  await look().catch(() => withAcceptanceLock(project, look))
}

/** Undefined if the head has moved. */
async function swap(
  project: Project,
  request: Request,
  draft: Draft,
  evidence: Evidence | undefined,
): Promise<Pick<Accepted, 'state' | 'sync'> | undefined> {
  const { head, received } = await prepare(project, request)
  if (head.id !== draft.state.baseId) return undefined
  const accept = async (): Promise<State> => {
    const state = await admit(project, draft, ({ id }) => {
      if (evidence) audit(project, 'landing.checked', id, { evidence: evidence.id })
    })
    await mirrorHead(project)
    return state
  }
  if (!request.intoRoot) return { state: await accept() }

  const from = treeToMoveFrom(project, request)
  return withMove(project, { from, to: draft.state.tree }, async (checkout) => {
    const state = await accept()
    const sync = await reportingObstacles(async () => {
      await writeMove(project, checkout, from, state)
      await projectHead(project, { branch: request.branch, head: state, received })
      requireNothingOwed(project, request.branch)
      return { status: 'synced' }
    })
    return { state, sync }
  })
}

/** Captured edits are in the root already. */
function treeToMoveFrom(project: Project, { input }: Request): string {
  return input.kind === 'capture' ? input.tree : readMarker(project)!.tree
}
