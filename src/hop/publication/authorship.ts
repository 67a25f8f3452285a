// Who put a commit on the branch.
import type { Project } from '../project.js'
import { edgesOf, getState, proofOf, selectStates } from '../store/states.js'
import type { State } from '../store/state.js'

/** `landed`: Hop made it from a proposal, an undo or a pull. */
export type Authorship = 'landed' | 'captured' | 'own'

export function authorshipOf(project: Project, commit: string): Authorship {
  // Later states share a commit when they change nothing, or adopt it on another branch.
  const [first] = selectStates(project, 'WHERE commit_id = ? ORDER BY seq LIMIT 1', commit)
  if (first && madeItsCommit(project, first)) return sourceOf(project, first)
  const sql = 'SELECT state_id AS id FROM branched WHERE commit_id = ?'
  const branched = project.database.get<{ id: string }>(sql, commit)
  return branched ? sourceOf(project, getState(project, branched.id)) : 'own'
}

/** An adoption and a fast-forward take someone else's commit as it is. */
function madeItsCommit(project: Project, { id, origin, commit }: State): boolean {
  if (!origin || origin === 'initial') return false
  return proofOf(project, id)?.inputs[0]?.commit !== commit
}

/** A capture stays one when it is replayed, or reconciled. */
function sourceOf(project: Project, state: State): Authorship {
  const replayed = edgesOf(project, state.id).find(({ type }) => type === 'replays')
  if (replayed) return sourceOf(project, getState(project, replayed.target))
  return state.origin === 'capture' ? 'captured' : 'landed'
}
