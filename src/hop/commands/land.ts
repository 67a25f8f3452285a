import { openObjects } from '../../git/objects/objects.js'
import { upstreamOf } from '../../git/remotes/upstream.js'
import { RefusedError } from '../../system/errors.js'
import { refuseMarkers } from '../attempts/conflicts.js'
import { selectAttempt, selectProposal } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { checkCommand } from '../checks/run-check.js'
import { type Accepted, acceptInput, type AcceptRequest } from '../landing/accept-input.js'
import { catchUp } from '../landing/catch-up.js'
import { installedHooks } from '../landing/commit-hooks.js'
import type { Gates } from '../landing/hooks-and-check.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import { notesOnLanding } from '../landing/undone-or-replayed.js'
import { isLocked, withHopLock } from '../locks.js'
import { openProject } from '../open-project.js'
import { type Host, type Project, requireWriteAccess } from '../project.js'
import { type Published, withAutomaticPush, withPublicationStatus } from '../publication/publish.js'
import { landOnBranch, type TaskBranch } from '../publication/task-branch.js'
import type { State } from '../store/state-format.js'
import { liveTree } from '../views/live-tree.js'
import { type Captured, captureImplicitly } from './capture.js'
import { propose } from './propose.js'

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
  const asBranch = project.config.choice('hop.land', ['root', 'branch']) === 'branch'

  const chosen = await choose(project, options)
  // A reconciliation always lands on the accepted line, since that is where its conflict is.
  if (!asBranch || project.reconciliations.conflictOf(chosen.proposal.attemptId)) {
    return withAutomaticPush(project, await acceptProposal(project, chosen, options, true))
  }
  const { proposal, branch } = chosen
  const gates = await requestFor(project, proposal, branch, options)
  await finishInterruptedLanding(project)
  const branched = await landOnBranch(project, proposal, branch, gates)
  return { ...branched, proposal, alreadyLanded: branched.branch.commitsAdded === 0 }
}

/** Accepts a proposal, and leaves the root alone. */
export async function accept(
  project: Project,
  options: LandOptions = {},
): Promise<Landed & Published> {
  const chosen = await choose(project, options)
  return withPublicationStatus(project, await acceptProposal(project, chosen, options, false))
}

/** Whether `land` would, as things stand, wait for no check, hook, signer, network or other landing. */
export async function isQuickLanding(host: Host, options: LandOptions): Promise<boolean> {
  const project = await openProject(host)
  const { repository, config } = project
  const attempt = selectAttempt(project, options.state)
  const { tree, branch, baseId } = project.states.get(attempt.headId)
  const argv = checkCommand(config, options.command)
  const needsCheck =
    argv &&
    (options.recheck ||
      project.lineages.get(branch!)?.head.id !== baseId ||
      (await liveTree(project, attempt)).tree !== tree ||
      !project.evidence.findPassing(tree, argv))
  const isSlow =
    needsCheck ||
    options.onto !== undefined ||
    config.text('hop.land') === 'branch' ||
    config.flag('commit.gpgSign', false) ||
    isLocked(project, 'landing') ||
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
    const earlier = project.states.landingOf(proposal.id, named)
    if (earlier) {
      const sync = intoRoot ? (await catchUp(project, earlier.branch!)).sync : undefined
      const notes = await notesOnLanding(project, earlier)
      return { state: earlier, sync, evidenceReused: false, notes, proposal, alreadyLanded: true }
    }
    const request = { ...(await requestFor(project, proposal, branch, options)), intoRoot }
    const captured =
      intoRoot && capturesEdits ? await captureImplicitly(project, request) : undefined
    return { ...(await acceptInput(project, request)), proposal, alreadyLanded: false, captured }
  }
  // Loading nodegit takes a while, so it is done before others have to wait for this landing.
  await openObjects(project.repository)
  // Landings wait their turn, so that none spends a check on a head that is about to move.
  return withHopLock(project, 'landing', inTurn)
}

async function requestFor(
  project: Project,
  proposal: State,
  branch: string,
  { command = [], recheck, noVerify, onOutput }: LandOptions,
): Promise<Omit<AcceptRequest, 'intoRoot'>> {
  const { id, tree, taskId, attemptId, agent, summary, baseId } = proposal
  const base = project.states.get(baseId!)
  const landed = project.states.lastLandedProposal(attemptId, baseId, branch)
  if (landed && landed.createdAt > proposal.createdAt) throw superseded(proposal, landed)
  const argv = checkCommand(project.config, command)
  const conflict = project.reconciliations.conflictOf(attemptId)
  if (conflict) {
    await refuseMarkers(project, base, tree)
    if (!argv) requirePassedCheck(project, proposal)
  }
  const kind = conflict ? 'reconciliation' : 'proposal'
  // If this attempt has landed before, that landing resolved its conflict.
  const unresolved = landed ? undefined : conflict
  const edges = [{ type: 'lands', target: id } as const, ...(unresolved?.edges ?? [])]
  return {
    branch,
    input: { kind, baseTree: (landed ?? base).tree, tree, state: id, commit: unresolved?.commit },
    labels: { taskId, attemptId, agent, summary, edges },
    check: argv && { argv, stateId: id },
    recheck,
    noVerify,
    onOutput,
  }
}

function requirePassedCheck(project: Project, { id, tree }: State): void {
  if (project.evidence.hasPassed(tree)) return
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
