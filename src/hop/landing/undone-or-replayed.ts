// What has become of a landing since it was accepted.
import { isAncestor } from '../../git/objects/commits.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'

/** Whether Hop made this accepted state's commit, so that it can be undone. */
export function isLanding({ origin }: State): boolean {
  return !!origin && origin !== 'initial' && origin !== 'commit'
}

/** The state itself, or its newest replay if it was replayed over commits of the user's. */
export function latestReplay(project: Project, state: State): State {
  const replay = project.states.withEdgeTo('replays', state.id).at(-1)
  const changedSomething = replay && replay.tree !== project.states.get(replay.baseId!).tree
  return changedSomething ? latestReplay(project, replay) : state
}

/** The undo of `state`, unless that was undone in its turn. */
export function undoOf(project: Project, state: State): State | undefined {
  const last = project.states.withEdgeTo('undoes', state.id).at(-1)
  return last && !undoOf(project, latestReplay(project, last)) ? last : undefined
}

/** Says why the accepted head may lack what a landing brought. Nothing, if it is in its history. */
export async function notesOnLanding(project: Project, landing: State): Promise<string[]> {
  const { head } = project.lineages.get(landing.branch)!
  const newest = latestReplay(project, landing)
  const undo = undoOf(project, newest)
  if (undo) return [`${newest.id} has been undone; 'git hop undo ${undo.id}' brings it back`]
  if (await isAncestor(project.repository, newest.commit, head.commit)) return []
  const wayBack = `git cherry-pick ${newest.commit.slice(0, 12)}`
  return [
    `the branch was rewritten after ${newest.id}; if that dropped it, '${wayBack}' brings it back`,
  ]
}
