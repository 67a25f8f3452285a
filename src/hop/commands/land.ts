import { openObjects } from '../../git/objects/objects.js'
import { CallerNeeded, RefusedError } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import { type Accepted, acceptInput, type Request } from '../landing/accept-input.js'
import type { Gates } from '../landing/gates.js'
import { refuseMarkers, settlementOf } from '../landing/reconciliation.js'
import { propose } from './propose.js'
import { selectProposal } from '../attempts/select.js'
import { hasPassed } from '../store/evidence.js'
import { checkCommand } from '../checks/run-check.js'
import { lockFile } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { landOnBranch, type TaskBranch } from './branch.js'
import { type Published, published, unpublished } from '../publication/publish.js'
import { catchUp } from '../landing/catch-up.js'
import { readLineage, targetBranch } from '../store/lineage.js'
import { getState, landingOf, lastLandedProposal } from '../store/states.js'
import type { State } from '../store/state.js'
import { type Captured, captureImplicitly } from './capture.js'
import { remarksOn } from '../landing/undone-or-replayed.js'
import { landInServer } from '../landing/in-server.js'

export interface LandOptions extends Omit<Gates, 'check'> {
  /** A proposal, or any state of its attempt. By default, that of the caller's workspace. */
  state?: string
  /** Proposes first, with this summary. */
  summary?: string
  onto?: string
  /** The check. By default, `hop.check`. */
  command?: string[]
}

export interface Landed extends Accepted {
  proposal: State
  /** An earlier command landed it, and `state` is that landing. */
  alreadyLanded: boolean
  /** The root's edits, if `hop.rootEdits=capture` accepted them first. */
  captured?: Captured
  /** With `hop.land=branch`, where it went. Nothing is accepted, and `state` is the proposal. */
  branch?: TaskBranch
}

/**
 * Accepts a proposal, writes it into the root, moves the branch and the index, and publishes. With
 * `hop.land=branch`, it checks the proposal and makes a branch of it instead.
 */
export async function land(
  project: Project,
  options: LandOptions = {},
): Promise<Landed & Published> {
  const asBranch = project.config.choice('hop.land', ['root', 'branch']) === 'branch'
  if (asBranch && project.repository.resident) throw new CallerNeeded()
  const chosen = await choose(project, options)
  // A reconciliation settles something on the accepted line, such as a pull.
  if (!asBranch || settlementOf(project, chosen.proposal.attemptId)) {
    return published(project, await acceptProposal(project, chosen, options, true))
  }
  const { proposal, branch } = chosen
  const gates = await requestFor(project, proposal, branch, options)
  const branched = await landOnBranch(project, proposal, branch, gates)
  return { ...branched, proposal, alreadyLanded: branched.branch.commitsAdded === 0 }
}

/** Accepts a proposal, and leaves the root alone. */
export async function accept(
  project: Project,
  options: LandOptions = {},
): Promise<Landed & Published> {
  const chosen = await choose(project, options)
  return unpublished(project, await acceptProposal(project, chosen, options, false))
}

interface Chosen {
  proposal: State
  branch: string
  /** The branch, if the caller named it. */
  named: string | undefined
  capturesEdits: boolean
}

async function choose(project: Project, { state, summary, onto }: LandOptions): Promise<Chosen> {
  requireWriteAccess(project.repository)
  const capturesEdits = project.config.choice('hop.rootEdits', ['keep', 'capture']) === 'capture'
  const named = onto === undefined ? undefined : targetBranch(project, onto)
  const proposal =
    summary === undefined
      ? selectProposal(project, state)
      : (await propose(project, { state, summary })).proposal
  return { proposal, branch: named ?? proposal.branch!, named, capturesEdits }
}

async function acceptProposal(
  project: Project,
  chosen: Chosen,
  options: LandOptions,
  intoRoot: boolean,
): Promise<Landed> {
  const { proposal, branch, named, capturesEdits } = chosen
  const inTurn = async (): Promise<Landed> => {
    const earlier = landingOf(project, proposal.id, named)
    if (earlier) {
      const sync = intoRoot ? (await catchUp(project, earlier.branch!)).sync : undefined
      const notes = await remarksOn(project, earlier, readLineage(project, earlier.branch!)!.head)
      return { state: earlier, sync, evidenceReused: false, notes, proposal, alreadyLanded: true }
    }
    const request = { ...(await requestFor(project, proposal, branch, options)), intoRoot }
    const captured =
      intoRoot && capturesEdits ? await captureImplicitly(project, request) : undefined
    return { ...(await acceptInput(project, request)), proposal, alreadyLanded: false, captured }
  }
  if (project.repository.resident) return landInServer(project, chosen, options, inTurn)
  // Loading it takes a while, which those who wait behind this landing need not share.
  await openObjects(project.repository)
  // Landings wait their turn, so that none spends a check on a head that is about to move.
  return withLock(lockFile(project, 'landing'), inTurn)
}

/** A proposal as an input, with the gates that it must pass. */
async function requestFor(
  project: Project,
  proposal: State,
  branch: string,
  { command = [], recheck, noVerify, onOutput }: LandOptions,
): Promise<Omit<Request, 'intoRoot'>> {
  const { id, tree, taskId, attemptId, agent, summary, baseId } = proposal
  const base = getState(project, baseId!)
  const landed = lastLandedProposal(project, attemptId, baseId, branch)
  if (landed && landed.createdAt > proposal.createdAt) throw superseded(proposal, landed)
  const argv = checkCommand(project, command)
  const settlement = settlementOf(project, attemptId)
  if (settlement) {
    await refuseMarkers(project, base, tree)
    if (!argv) requirePassedCheck(project, proposal)
  }
  const kind = settlement ? 'reconciliation' : 'proposal'
  // What an earlier landing of this attempt settled is not settled again.
  const settles = landed ? undefined : settlement
  const edges = [{ type: 'lands', target: id } as const, ...(settles?.edges ?? [])]
  return {
    branch,
    input: { kind, baseTree: (landed ?? base).tree, tree, state: id, commit: settles?.commit },
    labels: { taskId, attemptId, agent, summary, edges },
    check: argv && { argv, stateId: id },
    recheck,
    noVerify,
    onOutput,
  }
}

function requirePassedCheck(project: Project, { id, tree }: State): void {
  if (hasPassed(project, tree)) return
  throw new RefusedError('check_required', `'${id}' resolves a conflict, and has passed no check`, {
    next: `run 'git hop land ${id} -- COMMAND' with the project's tests`,
  })
}

function superseded(proposal: State, later: State): RefusedError {
  const message = `'${proposal.id}' is older than '${later.id}' of its attempt, which has landed`
  return new RefusedError('superseded', message, {
    next: 'change the workspace to what you want, and propose again',
  })
}
