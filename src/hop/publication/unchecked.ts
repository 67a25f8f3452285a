// A replay is a merge that no check has seen: the commands that make one may not wait for a check.
import { hasPassed } from '../store/evidence.js'
import type { Project } from '../project.js'
import { edgesOf, getState, selectStates } from '../store/states.js'
import type { State } from '../store/state.js'

/** Among `commits`, newest first: a replay of a checked landing, with no pass at or after it. */
export function uncheckedReplay(project: Project, commits: readonly string[]): State | undefined {
  for (const commit of commits) {
    const [state] = selectStates(project, 'WHERE commit_id = ? ORDER BY seq LIMIT 1', commit)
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
