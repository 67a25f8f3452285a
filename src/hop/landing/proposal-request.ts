import { RefusedError } from '../../system/errors.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import { refuseMarkers } from '../attempts/conflicts.js'
import { attemptNameOf } from '../attempts/names.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import type { AcceptRequest } from './accept-request.js'
import { checkFor, type Gates } from './pass-checks.js'

/** What landing the proposal asks for, given what its attempt has landed by now. */
export async function requestFor(
  project: Project,
  proposal: State,
  branch: string,
  { command = [], recheck, noVerify, onOutput }: Omit<Gates, 'check'> & { command?: string[] },
): Promise<Omit<AcceptRequest, 'intoRoot'>> {
  const { id, tree, taskId, attemptId, agent, summary, baseId } = proposal
  requireNotCancelled(project, attemptId)
  const base = project.states.get(baseId!)
  const landed = project.states.lastLandedProposal(attemptId, baseId, branch)
  if (landed && landed.createdAt > proposal.createdAt) throw superseded(proposal, landed)
  const check = checkFor(project, id, command)
  const conflict = project.reconciliations.conflictOf(attemptId)
  if (conflict) {
    await refuseMarkers(project, base, tree)
    if (!check) requirePassedCheck(project, proposal)
  }
  const kind = conflict ? 'reconciliation' : 'proposal'
  // If this attempt has landed before, that landing resolved its conflict.
  const unresolved = landed ? undefined : conflict
  const edges = [{ type: 'lands', target: id } as const, ...(unresolved?.edges ?? [])]
  return {
    branch,
    input: { kind, baseTree: (landed ?? base).tree, tree, state: id, commit: unresolved?.commit },
    labels: { taskId, attemptId, agent, summary, edges },
    check,
    recheck,
    noVerify,
    onOutput,
  }
}

function requirePassedCheck(project: Project, proposal: State): void {
  if (project.evidence.hasPassed(proposal.tree)) return
  const name = attemptNameOf(project, proposal)
  throw new RefusedError(
    'check_required',
    `'${name}' resolves a conflict, and has passed no check`,
    {
      next: `run 'git hop land ${proposal.id} -- COMMAND' with the project's tests`,
    },
  )
}

function superseded(proposal: State, later: State): RefusedError {
  const message = `'${proposal.id}' is older than '${later.id}' of its attempt, which has landed`
  return new RefusedError('superseded', message, {
    next: 'change the workspace to what you want, and propose again',
  })
}
