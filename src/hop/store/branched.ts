// The record of what has been replayed on branches for pull requests.
import { audit } from './audit.js'
import type { Project } from '../project.js'
import { getState } from './states.js'
import type { State } from './state.js'

export interface Replayed {
  /** A proposal, or an accepted state. */
  state: State
  /** The branch's tip once it held that state. */
  commit: string
}

/** Oldest first. It is written before the branch moves, so it may name what never got there. */
export function replayedOn(project: Project, branch: string): Replayed[] {
  const sql =
    'SELECT state_id AS id, commit_id AS "commit" FROM branched WHERE branch = ? ORDER BY rowid'
  return project.database
    .all<{ id: string; commit: string }>(sql, branch)
    .map(({ id, commit }) => ({ state: getState(project, id), commit }))
}

export function recordReplayed(project: Project, branch: string, replayed: Replayed[]): void {
  project.database.transaction(() => {
    for (const { state, commit } of replayed) {
      project.database.run('INSERT INTO branched VALUES (?, ?, ?)', state.id, branch, commit)
      audit(project, 'state.branched', state.id, { branch, commit })
    }
  })
}

/** The branch that a task was last replayed on. */
export function branchOfTask({ database }: Project, taskId: string | null): string | undefined {
  const sql = `SELECT branched.branch FROM branched JOIN states ON states.id = state_id
    WHERE task_id = ? ORDER BY branched.rowid DESC`
  return database.get<{ branch: string }>(sql, taskId)?.branch
}

/** Whether a proposal of the attempt with exactly this tree has gone to a branch. */
export function isBranched({ database }: Project, attemptId: string, tree: string): boolean {
  const sql = `SELECT 1 FROM branched JOIN states ON states.id = state_id
    WHERE attempt_id = ? AND tree = ?`
  return database.get(sql, attemptId, tree) !== undefined
}
