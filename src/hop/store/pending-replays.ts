// When the user commits to a branch that does not hold every accepted state yet, those states must
// be replayed on its new tip. They wait in the table `owed` until that is done, or they are undone.
import type { Database } from '../../system/sqlite.js'
import type { Edge, State } from './state-format.js'
import type { States } from './states.js'

export class PendingReplays {
  constructor(
    private readonly database: Database,
    private readonly states: States,
  ) {}

  /** The states that wait to be replayed on the branch, oldest first. */
  pendingOn(branch: string): State[] {
    const clauses =
      'JOIN owed ON owed.state_id = states.id WHERE owed.branch = ? ORDER BY owed.rowid'
    return this.states.select(clauses, branch)
  }

  /** Puts `states` at the front of the queue, ahead of the replays that are stuck on a conflict. */
  add(branch: string, states: readonly State[]): void {
    const all = [...states, ...this.pendingOn(branch)]
    this.database.run('DELETE FROM owed WHERE branch = ?', branch)
    for (const { id } of all) this.database.run('INSERT INTO owed VALUES (?, ?)', id, branch)
  }

  /** Given a new accepted state's edges, takes what it replays or undoes out of the queue. */
  clear(edges: readonly Edge[]): void {
    for (const { type, target } of edges) {
      if (type === 'replays' || type === 'undoes') {
        this.database.run('DELETE FROM owed WHERE state_id = ?', target)
      }
    }
  }

  has({ id }: State): boolean {
    return this.database.get('SELECT 1 FROM owed WHERE state_id = ?', id) !== undefined
  }
}
