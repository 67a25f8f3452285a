// A task's branch is made once, and after that only added to.
import { isAncestor } from '../../git/objects/commits.js'
import { hasObject } from '../../git/objects/objects.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readRef } from '../../git/refs/read.js'
import { moveRef } from '../../git/refs/write.js'
import type { Repository } from '../../git/repository/repository.js'
import { listWorktrees } from '../../git/worktrees.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { CommandError, RefusedError } from '../../system/errors.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import type { GateResults, Gates } from '../landing/pass-checks.js'
import type { Project } from '../project.js'
import { storeStates } from '../proof/create-state.js'
import type { State, UnsavedState } from '../store/state-format.js'
import type { PickedState } from '../store/task-branches.js'
import { cherryPick, type Picked, statesOfTask } from './cherry-pick.js'

export interface Extended extends GateResults {
  /** The branch's new tip. */
  commit: string
  commitsAdded: number
}

/** Adds to a branch what it lacks of the task. A new branch begins at `start`, the upstream's tip. */
export async function extendBranch(
  project: Project,
  ref: string,
  start: string,
  named: State,
  gates: Gates,
): Promise<Extended> {
  const { repository } = project
  const from = readRef(repository, ref)
  const earlier = from ? await pickedSoFar(project, ref, from, named) : []
  const added: PickedState[] = []
  const derived: UnsavedState[] = []
  let last: Picked | undefined
  for (const state of statesOfTask(project, named)) {
    if (earlier.some((each) => each.state.id === state.id)) continue
    const onto = last?.commit ?? from ?? start
    last = await cherryPick(project, state, {
      branch: ref,
      onto,
      upstream: start,
      earlier: [...earlier, ...added],
      gates,
    })
    if (last.commit === onto) continue
    added.push({ state, commit: last.commit })
    if (last.derived) derived.push(last.derived)
  }
  const commit = last?.commit ?? from ?? start
  if (commit === start && !from) {
    throw new CommandError('nothing_to_branch', `the upstream holds all of '${named.id}' already`, {
      next: "run 'git hop pull' to see it here",
    })
  }
  if (added.length > 0) {
    await refuseCheckedOut(repository, ref)
    stopIfCancelled()
    await storeStates(project, derived, () => {
      if (added.at(-1)!.state.kind === 'proposal') requireNotCancelled(project, named.attemptId)
      project.taskBranches.record(ref, added)
    })
    await moveRef(repository, { ref, from, to: commit, reason: `hop: ${named.id}` })
  }
  const { evidence, evidenceReused = false, notes } = last ?? {}
  return { commit, commitsAdded: added.length, evidence, evidenceReused, notes }
}

/** What an existing branch holds of the task. Refuses a branch that is not the task's. */
async function pickedSoFar(
  project: Project,
  ref: string,
  tip: string,
  named: State,
): Promise<PickedState[]> {
  const { repository } = project
  const held: PickedState[] = []
  for (const picked of project.taskBranches.pickedOn(ref)) {
    const { state, commit } = picked
    if ((state.taskId ?? state.id) !== (named.taskId ?? named.id)) continue
    if ((await hasObject(repository, commit)) && (await isAncestor(repository, commit, tip))) {
      held.push(picked)
    }
  }
  if (held.length > 0) return held
  const message = `the branch '${branchName(ref)}' exists, and is not as Hop made it for this task`
  throw new RefusedError('branch_exists', message, {
    next: `choose another name: 'git hop branch NAME ${named.id}'`,
  })
}

async function refuseCheckedOut(repository: Repository, ref: string): Promise<void> {
  const path = (await listWorktrees(repository)).find((each) => each.ref === ref)?.root
  if (!path) return
  throw new RefusedError('branch_checked_out', `'${branchName(ref)}' is checked out in '${path}'`, {
    next: 'switch to another branch there, then run the command again',
  })
}
