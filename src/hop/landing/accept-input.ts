// The one way in which a proposal, an undo, a capture or a pull becomes an accepted state.
//
// The slow part (merge, hooks, signing, check) runs without the acceptance lock. Then the lock is
// taken, the root is checked again, and the head is swapped. If it has moved, all is repeated.
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { withPlace, withTurn } from '../queue/place.js'
import type { Ticket } from '../store/queue.js'
import { installNotes } from '../workspaces/dependencies/install-notes.js'
import { type Accepted, type AcceptRequest, lostRace, MAX_ROUNDS } from './accept-request.js'
import { type GateResults, gateResults } from './pass-checks.js'
import { prepareCandidate } from './prepare-candidate.js'
import { prepareRoot } from './prepare-root.js'
import { QueuedLanding, type RequestSource } from './queued-landing.js'
import { openConflict } from './reconciliation.js'
import { dryRunCheckout, swapHead } from './swap-head.js'

/** Accepts an undo or a capture. It waits in the queue only if it has a check to pass. */
export async function acceptInput(project: Project, request: AcceptRequest): Promise<Accepted> {
  if (request.check) {
    return (await acceptInTurn(project, ticketFor(request), async () => request))!
  }
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const root = await withAcceptanceLock(project, () => prepareRoot(project, request))
    const built = await prepareCandidate(project, root.head, request, (tree) =>
      dryRunCheckout(project, request, root, tree),
    )
    if ('conflicted' in built)
      throw await openConflict(project, root.head, request, built.conflicted)
    const swapped = await swapHead(project, request, [built.unsaved])
    const gates = gateResults({ runs: [], evidenceReused: false }, built.notes)
    if (swapped)
      return withInstallNotes(project, { state: built.unsaved.state, ...swapped, ...gates })
  }
  throw lostRace()
}

/** Waits in the queue, and accepts the input in a batch. Undefined if `source` gives no request. */
export async function acceptInTurn(
  project: Project,
  ticket: Ticket,
  source: RequestSource,
): Promise<Accepted | undefined> {
  const accepted = await withPlace(project, ticket, (place) =>
    new QueuedLanding(project, place).accept(source),
  )
  return accepted && withInstallNotes(project, accepted)
}

async function withInstallNotes(project: Project, accepted: Accepted): Promise<Accepted> {
  const notes = accepted.sync ? await installNotes(project, accepted.state) : []
  return notes.length > 0 ? { ...accepted, notes: [...(accepted.notes ?? []), ...notes] } : accepted
}

/** Waits for its turn, then merges and runs the hooks and the checks, but accepts nothing. */
export function checkInTurn(project: Project, request: AcceptRequest): Promise<GateResults> {
  return withTurn(project, ticketFor(request), (place) =>
    new QueuedLanding(project, place).checkAlone(request),
  )
}

function ticketFor({ branch, input, labels }: AcceptRequest): Ticket {
  const kind = input.kind === 'undo' || input.kind === 'capture' ? input.kind : 'proposal'
  const stateId = kind === 'capture' ? null : (input.state ?? null)
  const title = labels.summary?.split('\n')[0] ?? kind
  return { kind, attemptId: labels.attemptId ?? null, stateId, title, branch, batchKey: null }
}
