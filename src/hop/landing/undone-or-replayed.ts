// What has become of a landing since it was accepted.
import { isAncestor } from '../../git/objects/commits.js'
import type { Project } from '../project.js'
import { getState, statesThat } from '../store/states.js'
import type { State } from '../store/state.js'

/** A state that was replayed over the user's commit lives on as its replay. */
export function newestForm(project: Project, state: State): State {
  const replay = statesThat(project, 'replays', state.id).at(-1)
  const changedSomething = replay && replay.tree !== getState(project, replay.baseId!).tree
  return changedSomething ? newestForm(project, replay) : state
}

/** The undo of `state`, unless that was undone in its turn. */
export function undoOf(project: Project, state: State): State | undefined {
  const last = statesThat(project, 'undoes', state.id).at(-1)
  return last && !undoOf(project, newestForm(project, last)) ? last : undefined
}

/** Says why `head` may lack what the landing brought. Nothing, if it is in the history of `head`. */
export async function remarksOn(project: Project, landing: State, head: State): Promise<string[]> {
  const newest = newestForm(project, landing)
  const undo = undoOf(project, newest)
  if (undo) return [`${newest.id} has been undone; 'git hop undo ${undo.id}' brings it back`]
  if (await isAncestor(project.repository, newest.commit, head.commit)) return []
  const wayBack = `git cherry-pick ${newest.commit.slice(0, 12)}`
  return [
    `the branch was rewritten after ${newest.id}; if that dropped it, '${wayBack}' brings it back`,
  ]
}
