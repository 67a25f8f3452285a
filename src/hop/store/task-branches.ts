// The record of which states have been cherry-picked onto branches for pull requests.
import type { Database } from '../../system/sqlite.js'
import type { Audit } from './audit.js'
import type { State } from './state-format.js'
import type { States } from './states.js'

export interface PickedState {
  /** A proposal, or an accepted state. */
  state: State
  /** The branch's tip once it held that state. */
  commit: string
}

export class TaskBranches {
  constructor(
    private readonly database: Database,
    private readonly states: States,
    private readonly audit: Audit,
  ) {}

  /** The states picked onto a branch, oldest first. After a kill, the branch may lack the last. */
  pickedOn(branch: string): PickedState[] {
    const sql =
      'SELECT state_id AS id, commit_id AS "commit" FROM branched WHERE branch = ? ORDER BY rowid'
    return this.database
      .all<{ id: string; commit: string }>(sql, branch)
      .map(({ id, commit }) => ({ state: this.states.get(id), commit }))
  }

  record(branch: string, picked: PickedState[]): void {
    this.database.transaction(() => {
      for (const { state, commit } of picked) {
        this.database.run('INSERT INTO branched VALUES (?, ?, ?)', state.id, branch, commit)
        this.audit.add('state.branched', state.id, { branch, commit })
      }
    })
  }

  /** The last pick on each branch, oldest first, but for those that are known to be merged. */
  lastPicks(): (PickedState & { branch: string })[] {
    const sql = `SELECT branch, state_id AS id, commit_id AS "commit" FROM branched
    WHERE rowid IN (SELECT max(rowid) FROM branched GROUP BY branch)
      AND commit_id NOT IN (SELECT commit_id FROM merged_branches) ORDER BY rowid`
    return this.database
      .all<{ branch: string; id: string; commit: string }>(sql)
      .map(({ id, ...pick }) => ({ ...pick, state: this.states.get(id) }))
  }

  markMerged(commits: readonly string[]): void {
    for (const commit of commits) {
      this.database.run('INSERT OR IGNORE INTO merged_branches VALUES (?)', commit)
    }
  }

  /** The branch that a task was last picked onto. */
  ofTask(taskId: string | null): string | undefined {
    const sql = `SELECT branched.branch FROM branched JOIN states ON states.id = state_id
    WHERE task_id = ? ORDER BY branched.rowid DESC`
    return this.database.get<{ branch: string }>(sql, taskId)?.branch
  }

  /** Whether a proposal of the attempt with exactly this tree has gone to a branch. */
  hasTree(attemptId: string, tree: string): boolean {
    const sql = `SELECT 1 FROM branched JOIN states ON states.id = state_id
    WHERE attempt_id = ? AND tree = ?`
    return this.database.get(sql, attemptId, tree) !== undefined
  }

  /** The state that became this commit on a task's branch. */
  stateOf(commit: string): State | undefined {
    const clauses = 'WHERE id = (SELECT state_id FROM branched WHERE commit_id = ?)'
    return this.states.select(clauses, commit)[0]
  }
}
