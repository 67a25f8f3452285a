// Finds a landing that was replayed over the user's commit, and has had no check since. Replays run
// none, since the commands that make them must not wait.
import type { Project } from '../project.js'
import { hasPassed } from '../store/evidence.js'
import type { State } from '../store/state.js'
import { edgesOf, firstStateWithCommit, getState } from '../store/states.js'

/** Among `commits`, newest first: a replay of a checked landing, with no pass at or after it. */
export function uncheckedReplay(project: Project, commits: readonly string[]): State | undefined {
  for (const commit of commits) {
    const state = firstStateWithCommit(project, commit)
    if (!state) continue
    if (hasPassed(project, state.tree)) break
    if (state.origin === 'replay' && wasChecked(project, state)) return state
  }
  return undefined
}

function wasChecked(project: Project, { id, tree }: State): boolean {
  const replayed = edgesOf(project, id).find(({ type }) => type === 'replays')
  return (
    hasPassed(project, tree) ||
    (!!replayed && wasChecked(project, getState(project, replayed.target)))
  )
}
