import { openObjects } from '../../git/objects/objects.js'
import { upstreamOf } from '../../git/remotes/upstream.js'
import { currentScope, withScope } from '../../system/command-scope.js'
import { errorCode, UsageError } from '../../system/errors.js'
import { attemptNameOf } from '../attempts/names.js'
import { selectAttempt, selectProposal } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { checkCommands } from '../checks/run-check.js'
import { acceptInTurn, checkInTurn } from '../landing/accept-input.js'
import type { Accepted, AcceptRequest } from '../landing/accept-request.js'
import { catchUp } from '../landing/catch-up.js'
import { inQueue } from '../landing/check-in-queue.js'
import { installedHooks } from '../landing/commit-hooks.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import {
  checkFor,
  type GateResults,
  gateResults,
  type Gates,
  hasPassedChecks,
  passChecks,
} from '../landing/pass-checks.js'
import { requestFor } from '../landing/proposal-request.js'
import { leaveForReview, needsReview } from '../landing/review.js'
import { notesOnLanding } from '../landing/undone-or-replayed.js'
import { openProject } from '../open-project.js'
import { type Host, type Project, requireWriteAccess } from '../project.js'
import { type Published, withAutomaticPush, withPublicationStatus } from '../publication/publish.js'
import { landOnBranch, type TaskBranch } from '../publication/task-branch.js'
import { batchKey } from '../queue/batch.js'
import type { Ticket } from '../store/queue.js'
import type { State } from '../store/state-format.js'
import { liveTree } from '../views/live-tree.js'
import { queueView } from '../views/queue.js'
import { type Captured, captureImplicitly } from './capture.js'
import { propose } from './propose.js'

export interface LandOptions extends Omit<Gates, 'check' | 'monitor'> {
  /** A proposal, or any state of its attempt. By default, that of the caller's workspace. */
  state?: string
  /** Proposes first, with this summary. */
  summary?: string
  onto?: string
  /** A check to pass as well as `hop.check`. */
  command?: string[]
}

export interface Landed extends Accepted {
  proposal: State
  /** The name of its attempt. */
  name: string
  /** An earlier command landed the proposal, and `state` is that landing. */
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
  const chosen = await choose(project, options)
  await stopForReview(project, chosen, options)
  return landChosen(project, chosen, options)
}

/** Lands proposals that need no more review, in this order and as far as possible in one batch. */
export async function landApproved(
  project: Project,
  approved: readonly LandOptions[],
): Promise<PromiseSettledResult<Landed & Published>[]> {
  // Ctrl-C reaches only the landing whose hook or check is running, and must stop them all.
  const stop = new AbortController()
  const signal = AbortSignal.any([stop.signal, currentScope().signal ?? stop.signal])
  const landOne = async (options: LandOptions): Promise<Landed & Published> => {
    try {
      return await landChosen(project, await choose(project, options), options)
    } catch (error) {
      if (errorCode(error) === 'interrupted') stop.abort()
      throw error
    }
  }
  return withScope({ signal }, () => Promise.allSettled(approved.map(landOne)))
}

/** Accepts a proposal, and leaves the root alone. */
export async function accept(
  project: Project,
  options: LandOptions = {},
): Promise<Landed & Published> {
  const chosen = await choose(project, options)
  if (goesToBranch(project, chosen.proposal.attemptId)) throw landsOnBranch()
  await stopForReview(project, chosen, options)
  return withPublicationStatus(project, await acceptProposal(project, chosen, options, false))
}

/** Whether `land` would, as things stand, wait for no check, hook, signer, network or other landing. */
export async function isQuickLanding(host: Host, options: LandOptions): Promise<boolean> {
  const project = await openProject(host)
  const { repository, config } = project
  const attempt = selectAttempt(project, options.state)
  const { tree, branch, baseId } = project.states.get(attempt.headId)
  const check = checkFor(project, null, options.command)
  const needsCheck =
    check &&
    (project.lineages.get(branch!)?.head.id !== baseId ||
      (await liveTree(project, attempt)).tree !== tree ||
      !hasPassedChecks(project, { ...options, check }, tree))
  const isSlow =
    needsCheck ||
    options.onto !== undefined ||
    config.text('hop.land') === 'branch' ||
    config.flag('commit.gpgSign', false) ||
    queueView(project).entries.length > 0 ||
    (await installedHooks(project, tree, tree)).length > 0 ||
    (await upstreamOf(repository, config, branch!))
  return !isSlow
}

interface Chosen {
  proposal: State
  branch: string
  /** The branch that `--onto` named, if any. */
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
  // Loading nodegit takes a while, so it is done before others have to wait for this landing.
  await openObjects(project.repository)
  return { proposal, branch: named ?? proposal.branch!, named, capturesEdits }
}

/** With `hop.review`, checks a proposal that has not landed, and throws to say that it waits. */
async function stopForReview(
  project: Project,
  chosen: Chosen,
  options: LandOptions,
): Promise<void> {
  const { proposal, branch, named } = chosen
  if (!needsReview(project) || project.states.landingOf(proposal.id, named)) return
  if (goesToBranch(project, proposal.attemptId) && isOnTaskBranch(project, proposal)) return
  const checkMerged = async (): Promise<GateResults> => {
    const request = await requestFor(project, proposal, branch, options)
    return checkInTurn(project, { ...request, intoRoot: false })
  }
  // A task's branch does not build on the accepted head, so its proposal is checked as it is.
  const checkAsItIs = async (): Promise<GateResults> => {
    const gates = await branchGates(project, chosen, options)
    const head = project.states.get(proposal.baseId!)
    return gateResults(await passChecks(project, gates, { ...proposal, head }))
  }
  const { evidence } = await (
    goesToBranch(project, proposal.attemptId) ? checkAsItIs : checkMerged
  )()
  throw await leaveForReview(project, proposal, { ...options, evidence })
}

async function landChosen(
  project: Project,
  chosen: Chosen,
  options: LandOptions,
): Promise<Landed & Published> {
  const { proposal, branch } = chosen
  if (!goesToBranch(project, proposal.attemptId)) {
    return withAutomaticPush(project, await acceptProposal(project, chosen, options, true))
  }
  const gates = await branchGates(project, chosen, options)
  await finishInterruptedLanding(project)
  const branched = await landOnBranch(project, proposal, branch, gates)
  return {
    ...branched,
    proposal,
    name: attemptNameOf(project, proposal),
    alreadyLanded: branched.branch.commitsAdded === 0,
  }
}

async function acceptProposal(
  project: Project,
  chosen: Chosen,
  options: LandOptions,
  intoRoot: boolean,
): Promise<Landed> {
  const { proposal, branch, named, capturesEdits } = chosen
  const name = attemptNameOf(project, proposal)
  const earlierLanding = (): State | undefined => project.states.landingOf(proposal.id, named)
  let captured: Captured | undefined
  const source = async (hasTurn: boolean): Promise<AcceptRequest | undefined> => {
    if (earlierLanding()) return undefined
    const wanted = await requestFor(project, proposal, branch, options)
    const request = { ...wanted, intoRoot, mayDefer: true }
    if (hasTurn && intoRoot && capturesEdits) captured ??= await captureImplicitly(project, request)
    return request
  }
  const commands = checkCommands(project.config, options.command)
  const key = batchKey(project, [branch, commands, !!options.recheck, intoRoot, capturesEdits])
  const ticket = { ...ticketOf(chosen), batchKey: key }
  const accepted = !earlierLanding() && (await acceptInTurn(project, ticket, source))
  if (accepted) return { ...accepted, proposal, name, alreadyLanded: false, captured }

  const state = earlierLanding()!
  const sync = intoRoot ? (await catchUp(project, state.branch!)).sync : undefined
  const notes = await notesOnLanding(project, state)
  return { state, sync, evidenceReused: false, notes, proposal, name, alreadyLanded: true }
}

function ticketOf({ proposal: { id, attemptId, summary }, branch }: Chosen): Ticket {
  const title = summary!.split('\n')[0]!
  return { kind: 'proposal', attemptId, stateId: id, title, branch, batchKey: null }
}

async function branchGates(project: Project, chosen: Chosen, options: LandOptions): Promise<Gates> {
  const request = await requestFor(project, chosen.proposal, chosen.branch, options)
  return { ...request, monitor: inQueue(project, ticketOf(chosen)) }
}

export function goesToBranch(
  { config, reconciliations }: Project,
  attemptId: string | null,
): boolean {
  const asBranch = config.choice('hop.land', ['root', 'branch']) === 'branch'
  return asBranch && !reconciliations.settlesAcceptedLine(attemptId)
}

function isOnTaskBranch({ taskBranches }: Project, { id, taskId }: State): boolean {
  const branch = taskBranches.ofTask(taskId)
  return !!branch && taskBranches.pickedOn(branch).some(({ state }) => state.id === id)
}

function landsOnBranch(): UsageError {
  const message =
    "'hop.land' says that tasks go to branches, and 'accept' would put this one on yours"
  return new UsageError('lands_on_branch', message, {
    next: "run 'git hop land', or accept it anyway with 'git -c hop.land=root hop accept'",
  })
}
