// What the user means to look at.
import type { TreePair } from '../../git/diff/patches.js'
import { locateRepository, type Location } from '../../git/repository/discovery.js'
import { CommandError, errorCode } from '../../system/errors.js'
import { selectAttempt, stateNamed } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { reviewTarget } from './review-target.js'

/** The attempt of the caller's workspace or of HOP_STATE_ID, if there is one. */
export function currentAttempt(project: Project): Attempt | undefined {
  try {
    return selectAttempt(project)
  } catch (error) {
    if (errorCode(error) === 'no_attempt') return undefined
    throw error
  }
}

/**
 * The state that the user named, or the newest state of the attempt that they named. By default,
 * the newest state of the current attempt, or else the accepted head.
 */
export function selectState(project: Project, given: string | undefined): State {
  const state = stateNamed(project, given)
  if (state) return state
  const attempt = given === undefined ? currentAttempt(project) : selectAttempt(project, given)
  if (attempt) return project.states.get(attempt.headId)
  const lineage = project.lineages.get(targetBranch(project))
  if (lineage) return lineage.head
  throw new CommandError('unknown_state', 'nothing has been accepted on this branch', {
    next: "name a state; 'git hop history --all' lists them",
  })
}

/** The task of a state or an attempt, if one is named. */
export function selectTask(project: Project, given: string | undefined): string | undefined {
  if (given === undefined) return undefined
  const { id, taskId } = selectState(project, given)
  if (taskId) return taskId
  throw new CommandError('no_task', `the state '${id}' belongs to no task`, {
    next: `see it with 'git hop state ${id}'`,
  })
}

/** The worktree in which the caller's paths lie: a workspace, or the root. */
export function callersWorktree({ caller, repository }: Project): Location {
  const here = locateRepository(caller.cwd, caller.env)
  return here?.commonDir === repository.commonDir ? here : repository
}

/**
 * The tree that a state's changes are counted from: its base, or its attempt's earlier work that
 * has landed on the branch that the state is meant for.
 */
export function baseTreeOf(project: Project, state: State): string {
  const { states } = project
  const { id, baseId, attemptId, createdAt, origin } = state
  if (!baseId) return state.tree
  const earlier = (origin ? [] : states.proposalsOf(attemptId)).filter(
    (each) => each.baseId === baseId && each.createdAt < createdAt,
  )
  if (earlier.length === 0) return states.get(baseId).tree
  const target = reviewTarget(project, attemptId)
  const branch = target?.proposalId === id ? target.branch : state.branch!
  return (earlier.find((each) => states.landingOf(each.id, branch)) ?? states.get(baseId)).tree
}

/** The two trees between which a state's changes are shown. */
export function shownChangeOf(project: Project, state: State): TreePair {
  return [baseTreeOf(project, state), project.forgotten.shownTreeOf(state)]
}
