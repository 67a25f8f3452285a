// When the user moves a branch that has yet to receive some accepted states, those are owed to it
// until they are replayed on its new tip, reconciled, or undone.
import type { Project } from '../project.js'
import { selectStates } from './states.js'
import type { Edge, State } from './state.js'

/** Oldest first. */
export function owedTo(project: Project, branch: string): State[] {
  const clauses = 'JOIN owed ON owed.state_id = states.id WHERE owed.branch = ? ORDER BY owed.rowid'
  return selectStates(project, clauses, branch)
}

/** `states` were accepted after any that are owed already could not be, so they go first. */
export function addOwed(project: Project, branch: string, states: readonly State[]): void {
  const all = [...states, ...owedTo(project, branch)]
  project.database.run('DELETE FROM owed WHERE branch = ?', branch)
  for (const { id } of all) project.database.run('INSERT INTO owed VALUES (?, ?)', id, branch)
}

/** Called with a new accepted state's edges: what it replays or undoes is owed no longer. */
export function payOwed({ database }: Project, edges: readonly Edge[]): void {
  for (const { type, target } of edges) {
    if (type === 'replays' || type === 'undoes') {
      database.run('DELETE FROM owed WHERE state_id = ?', target)
    }
  }
}

export function isOwed({ database }: Project, { id }: State): boolean {
  return database.get('SELECT 1 FROM owed WHERE state_id = ?', id) !== undefined
}
