// When the user commits to a branch that does not hold every accepted state yet, those states must
// be replayed on its new tip. They wait in the table `owed` until that is done, or they are undone.
import type { HopStore } from './open.js'
import type { Edge, State } from './state.js'
import { selectStates } from './states.js'

/** Oldest first. */
export function pendingReplays(store: HopStore, branch: string): State[] {
  const clauses = 'JOIN owed ON owed.state_id = states.id WHERE owed.branch = ? ORDER BY owed.rowid'
  return selectStates(store, clauses, branch)
}

/** Puts `states` at the front of the queue, ahead of the replays that are stuck on a conflict. */
export function addPendingReplays(store: HopStore, branch: string, states: readonly State[]): void {
  const all = [...states, ...pendingReplays(store, branch)]
  store.database.run('DELETE FROM owed WHERE branch = ?', branch)
  for (const { id } of all) store.database.run('INSERT INTO owed VALUES (?, ?)', id, branch)
}

/** Given a new accepted state's edges, takes what it replays or undoes out of the queue. */
export function clearPendingReplays({ database }: HopStore, edges: readonly Edge[]): void {
  for (const { type, target } of edges) {
    if (type === 'replays' || type === 'undoes') {
      database.run('DELETE FROM owed WHERE state_id = ?', target)
    }
  }
}

export function awaitsReplay({ database }: HopStore, { id }: State): boolean {
  return database.get('SELECT 1 FROM owed WHERE state_id = ?', id) !== undefined
}
