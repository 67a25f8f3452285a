// The record of what has been replayed on branches for pull requests.
import { audit } from './audit.js'
import type { HopStore } from './open.js'
import type { State } from './state.js'
import { getState, selectStates } from './states.js'

export interface Replayed {
  /** A proposal, or an accepted state. */
  state: State
  /** The branch's tip once it held that state. */
  commit: string
}

/**
 * What has gone to a task's branch, oldest first. After a kill, the last may not have got there.
 */
export function replayedOn(store: HopStore, branch: string): Replayed[] {
  const sql =
    'SELECT state_id AS id, commit_id AS "commit" FROM branched WHERE branch = ? ORDER BY rowid'
  return store.database
    .all<{ id: string; commit: string }>(sql, branch)
    .map(({ id, commit }) => ({ state: getState(store, id), commit }))
}

export function recordReplayed(store: HopStore, branch: string, replayed: Replayed[]): void {
  store.database.transaction(() => {
    for (const { state, commit } of replayed) {
      store.database.run('INSERT INTO branched VALUES (?, ?, ?)', state.id, branch, commit)
      audit(store, 'state.branched', state.id, { branch, commit })
    }
  })
}

/** The branch that a task was last replayed on. */
export function branchOfTask({ database }: HopStore, taskId: string | null): string | undefined {
  const sql = `SELECT branched.branch FROM branched JOIN states ON states.id = state_id
    WHERE task_id = ? ORDER BY branched.rowid DESC`
  return database.get<{ branch: string }>(sql, taskId)?.branch
}

/** Whether a proposal of the attempt with exactly this tree has gone to a branch. */
export function isBranched({ database }: HopStore, attemptId: string, tree: string): boolean {
  const sql = `SELECT 1 FROM branched JOIN states ON states.id = state_id
    WHERE attempt_id = ? AND tree = ?`
  return database.get(sql, attemptId, tree) !== undefined
}

/** The state that became this commit on a task's branch. */
export function stateBranchedAs(store: HopStore, commit: string): State | undefined {
  const clauses = 'WHERE id = (SELECT state_id FROM branched WHERE commit_id = ?)'
  return selectStates(store, clauses, commit)[0]
}
