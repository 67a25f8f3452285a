// A command in the queue does one of two things each time it wakes. Asked for a candidate, it builds
// one on another's. Given the turn, it builds its own on the accepted head, gathers a batch behind
// that, checks it and accepts it. It is refused only then, so never for what another did not land.
import { CheckFailedError, errorCode } from '../../system/errors.js'
import type { Sync } from '../checkout/obstacles.js'
import { checkFailed } from '../checks/run-check.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { type Batch, candidateOn, firstOf, gatherBatch, type Member } from '../queue/batch.js'
import { lostPlace, type Place, QueueChanged } from '../queue/place.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import { type Accepted, type AcceptRequest, lostRace, MAX_ROUNDS } from './accept-request.js'
import { catchUp } from './catch-up.js'
import { checkBatch, recordChecks, requireIntact } from './check-batch.js'
import { type GateResults, gateResults, hasPassedChecks } from './pass-checks.js'
import { prepareCandidate, type Prepared } from './prepare-candidate.js'
import { type PreparedRoot, prepareRoot } from './prepare-root.js'
import { openConflict } from './reconciliation.js'
import { type Destination, dryRunCheckout, swapHead } from './swap-head.js'

/**
 * What to accept, given what has been accepted by now. Undefined if nothing is left. It is asked
 * before each merge, and told whether its command has the turn.
 */
export type RequestSource = (hasTurn: boolean) => Promise<AcceptRequest | undefined>

export class QueuedLanding {
  /** The last candidate that it built, and what for. */
  private own: (Prepared & { request: AcceptRequest }) | undefined
  /** A commit hook refused its candidate on another's. That stands if the other is accepted. */
  private refusedOn: { base: State; error: unknown } | undefined
  private lostRaces = 0

  constructor(
    private readonly project: Project,
    private readonly place: Place,
  ) {}

  async accept(source: RequestSource): Promise<Accepted | undefined> {
    for (let row; (row = await this.place.wait());) {
      const request = await source(!!row.hasTurn)
      if (!request) return undefined
      try {
        const accepted = await (row.hasTurn ? this.lead(request) : this.follow(request))
        if (accepted) return accepted
      } catch (error) {
        if (!(error instanceof QueueChanged)) throw error
      }
    }
    return this.acceptedByLeader()
  }

  async checkAlone(request: AcceptRequest): Promise<GateResults> {
    const { project, place } = this
    const { head } = await withAcceptanceLock(project, () => prepareRoot(project, request))
    const batch: Batch = [await this.buildOnHead(request, head)]
    return gateResults(await checkBatch(project, place, request, head, batch), this.own!.notes)
  }

  /** Builds the candidate that was asked for. If that fails, it is set aside until its own turn. */
  private async follow(request: AcceptRequest): Promise<undefined> {
    const { project, place } = this
    const base = project.queue.baseOf(place.id)
    if (!base) return
    const built = await place
      .watch(
        () => place.row(),
        () => prepareCandidate(project, base, request),
      )
      .catch((error: unknown) => {
        if (endsCommand(error)) throw error
        if (errorCode(error) === 'hook_failed') this.refusedOn = { base, error }
      })
    this.answer(request, base, built && 'unsaved' in built ? built : undefined)
  }

  /** Tries one batch. Undefined if that was not accepted, and this landing is not to blame yet. */
  private async lead(request: AcceptRequest): Promise<Accepted | undefined> {
    const { project, place, refusedOn } = this
    if (refusedOn && project.states.find(refusedOn.base.id)) throw refusedOn.error
    const root = await withAcceptanceLock(project, () => prepareRoot(project, request))
    const leader = await this.buildOnHead(request, root.head)
    if (leader.row.failureId) throw this.refusal(leader, project.evidence.get(leader.row.failureId))
    const batch = await this.writablePart(request, root, await this.gather(request, leader))
    try {
      const passed = await checkBatch(project, place, request, root.head, batch)
      const chain = batch.map(({ unsaved }) => unsaved)
      const swapped = await swapHead(project, request, chain, () => {
        requireIntact(project, place, batch)
        recordChecks(project, batch, passed.runs)
        project.queue.removeAll(batch.map(({ row }) => row.id))
      })
      if (swapped) return { ...this.result(passed.evidenceReused), ...swapped }
    } catch (error) {
      if (batch.length === 1 || error instanceof QueueChanged || endsCommand(error)) throw error
      project.queue.markSuspect(batch.at(-1)!.row.id, failedRun(error)?.id ?? null)
      return undefined
    }
    if (++this.lostRaces === MAX_ROUNDS) throw lostRace()
    return undefined
  }

  /** A candidate that it built on another's is kept, if that one has become the head. */
  private async buildOnHead(request: AcceptRequest, head: State): Promise<Member> {
    const { project, place } = this
    const kept = await candidateOn(project, place.requireTurn(), head)
    if (kept) return kept
    project.queue.ask(place.id, head)
    const built = await place.watch(
      () => place.requireTurn(),
      () => prepareCandidate(project, head, request),
    )
    if ('conflicted' in built) throw await openConflict(project, head, request, built.conflicted)
    this.answer(request, head, built)
    return { row: place.requireTurn(), unsaved: built.unsaved }
  }

  private answer(request: AcceptRequest, base: State, built: Prepared | undefined): void {
    this.own = built && { ...built, request }
    this.project.queue.answer(this.place.id, base, built?.unsaved)
  }

  private async gather(request: AcceptRequest, leader: Member): Promise<Batch> {
    const { project, place } = this
    // A landing that has passed already does not wait for a check of the others.
    if (request.check && hasPassedChecks(project, request, leader.unsaved.state.tree))
      return [leader]
    return place.watch(
      () => place.requireTurn(),
      () => gatherBatch(project, leader),
    )
  }

  /** The batch up to the first member that would overwrite an edit. Throws if that is the leader. */
  private async writablePart(
    request: AcceptRequest,
    root: PreparedRoot,
    batch: Batch,
  ): Promise<Batch> {
    try {
      await dryRunCheckout(this.project, request, root, batch.at(-1)!.unsaved.state.tree)
      return batch
    } catch (error) {
      if (batch.length === 1 || endsCommand(error)) throw error
      return this.writablePart(request, root, firstOf(batch, batch.length - 1))
    }
  }

  /** For a run that failed on this very candidate, when it was the last of a batch. */
  private refusal({ row }: Member, run: Evidence): CheckFailedError {
    this.own!.request.onOutput?.(run.output)
    return checkFailed(this.project.evidence.copyFor(row.stateId!, run))
  }

  private async acceptedByLeader(): Promise<Accepted> {
    const { project, own } = this
    if (!own || !project.states.find(own.unsaved.state.id)) throw lostPlace()
    const result = this.result(false)
    return own.request.intoRoot
      ? { ...result, sync: await syncOf(project, own.request, result.state) }
      : result
  }

  private result(evidenceReused: boolean): Accepted {
    const { unsaved, notes, request } = this.own!
    const runs = this.project.evidence.ofLanding(unsaved.state.id)
    for (const { checkedWith, output } of evidenceReused ? [] : runs) {
      if (checkedWith.length > 0) request.onOutput?.(output)
    }
    return { state: unsaved.state, ...gateResults({ runs, evidenceReused }, notes) }
  }
}

/** Whether the root has a state that another command accepted. If that one died, this finishes. */
async function syncOf(project: Project, destination: Destination, { id }: State): Promise<Sync> {
  const { sync } = await catchUp(project, destination.branch)
  const missing = project.lineages.notOnBranch(project.lineages.get(destination.branch)!)
  if (sync.status !== 'blocked' && !missing.some((state) => state.id === id)) {
    return { status: 'synced' }
  }
  // The state is accepted, so nothing about the root is a refusal any more.
  const looking = withAcceptanceLock(project, () => prepareRoot(project, destination))
  return (await looking.catch(() => undefined))?.busy ?? sync
}

/** Whether the error is about this command, whatever was merged with its work. */
function endsCommand(error: unknown): boolean {
  return errorCode(error) === 'interrupted' || errorCode(error) === 'cancelled'
}

function failedRun(error: unknown): Evidence | undefined {
  const isCheck = error instanceof CheckFailedError && error.code === 'check_failed'
  return isCheck ? (error.data as { evidence: Evidence }).evidence : undefined
}
