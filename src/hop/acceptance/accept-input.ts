// The one way in which a proposal, an undo, a capture or a pull becomes an accepted state.
//
// The slow part of a round (merge, hooks, check, signing) holds no lock. Only then is the
// acceptance lock taken, everything looked at again, and the head swapped.
import { treeChanges } from '../../git/trees.js'
import { RaceError, RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Evidence } from '../checks/evidence.js'
import { audit } from '../database/audit.js'
import type { Project } from '../project.js'
import type { Input } from '../proof/proof.js'
import { mirrorHead, requireFreeRoot, requireNothingOwed, takeIn } from '../root/catch-up.js'
import {
  Blocked,
  blockedAt,
  reportingObstacles,
  requireNoOperation,
  requireOnBranch,
  type Sync,
} from '../root/obstacles.js'
import { projectHead } from '../root/projection.js'
import { lookForChanges } from '../root/visible.js'
import { withMove, writeMove } from '../root/write.js'
import { type Draft, newStateId } from '../states/create.js'
import { type Lineage, readLineage, readMarker, withAcceptanceLock } from '../states/lineage.js'
import type { State } from '../states/state.js'
import { admit, buildCandidate, commitMessage, draftAccepted, type Labels } from './candidate.js'
import { type Gates, passGates } from './gates.js'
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
}

export async function acceptInput(project: Project, request: Request): Promise<Accepted> {
  const { input, labels } = request
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { head } = await withAcceptanceLock(project, () => prepare(project, request))
    const built = await buildCandidate(project, head, input)
    if ('conflicted' in built) throw await conflictOf(project, head, request, built.conflicted)
    const { proof } = built
    const { tree } = proof
    if (request.intoRoot)
      await withAcceptanceLock(project, () => rehearse(project, request, head, tree))

    const id = newStateId('accepted')
    const proposed = { head, tree, message: commitMessage(id, labels), attemptId: labels.attemptId }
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

/** Takes in what the user did, and refuses a root that cannot be landed into. */
export async function prepare(
  project: Project,
  {
    branch,
    intoRoot,
    input,
  }: Pick<Request, 'branch' | 'intoRoot'> & { input: Pick<Input, 'kind'> },
): Promise<Lineage> {
  const { lineage, obstacle } = await takeIn(project, branch)
  if (!intoRoot) return lineage
  if (obstacle) throw obstacle
  if (input.kind === 'capture') {
    requireNoOperation(project)
    requireOnBranch(project, branch)
    return lineage
  }
  const marker = await requireFreeRoot(project, lineage).catch((error: unknown) => {
    throw input.kind === 'proposal' || input.kind === 'reconciliation' ? orAccept(error) : error
  })
  if (marker.id === lineage.received.id) return lineage

  // The branch is older than the marker.
  const owing = await treeChanges(project.repository, lineage.received.tree, marker.tree)
  const { missing } = await lookForChanges(project, owing)
  if (missing.length > 0) throw staleRoot(missing)
  await reportingObstacles(() => projected(project, lineage))
  return readLineage(project, branch)!
}

export function staleRoot(paths: readonly TreePath[]): Blocked {
  return blockedAt(
    'stale_root',
    paths,
    (list) => `the branch is behind what was landed, and the root differs from that at ${list}`,
    "run 'git hop sync' if the root is just out of date, or 'git hop capture' if you meant it",
  )
}

/** Finds what is in the way before time is spent on a check. */
async function rehearse(
  project: Project,
  request: Request,
  head: State,
  tree: string,
): Promise<void> {
  if (readLineage(project, request.branch)?.head.id !== head.id) return
  await withMove(project, { from: treeInRoot(project, request), to: tree }, () => undefined)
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
    mirrorHead(project)
    return state
  }
  if (!request.intoRoot) return { state: await accept() }

  const from = treeInRoot(project, request)
  return withMove(project, { from, to: draft.state.tree }, async (checkout) => {
    const state = await accept()
    const sync = await reportingObstacles(async () => {
      await writeMove(project, checkout, from, state)
      const sync = await projected(project, { branch: request.branch, head: state, received })
      requireNothingOwed(project, request.branch)
      return sync
    })
    return { state, sync }
  })
}

async function projected(project: Project, lineage: Lineage): Promise<Sync> {
  await projectHead(project, lineage)
  return { status: 'synced' }
}

/** Captured edits are in the root already. */
function treeInRoot(project: Project, { input }: Request): string {
  return input.kind === 'capture' ? input.tree : readMarker(project)!.tree
}

function orAccept(error: unknown): unknown {
  if (!(error instanceof Blocked)) return error
  const wayOut = error.next.replace(/,? then (run )?'git hop sync'$/, '')
  const next = `${wayOut}, then land again; or run 'git hop accept', which leaves the root alone`
  return new RefusedError(error.code, error.message, { next, data: { ...error.data, next } })
}
