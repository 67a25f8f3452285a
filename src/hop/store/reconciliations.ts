import type { Database } from '../../system/sqlite.js'
import type { Edge } from './state.js'

/**
 * What a reconciliation resolves. Its accepted state inherits this from the input that conflicted.
 */
export interface ResolvedConflict {
  edges: readonly Edge[]
  /** A remote commit, which becomes its second parent. */
  commit?: string
}

export class Reconciliations {
  constructor(private readonly database: Database) {}

  /**
   * Makes an attempt a reconciliation: its proposals may hold no markers, and need a passing check.
   */
  add(attemptId: string, conflict: ResolvedConflict): void {
    const sql = 'INSERT OR IGNORE INTO reconciliations VALUES (?, ?)'
    this.database.run(sql, attemptId, JSON.stringify(conflict))
  }

  /** Undefined unless the attempt is a reconciliation. */
  conflictOf(attemptId: string | null): ResolvedConflict | undefined {
    const sql = 'SELECT body FROM reconciliations WHERE attempt_id = ?'
    const row = this.database.get<{ body: string }>(sql, attemptId)
    return row && (JSON.parse(row.body) as ResolvedConflict)
  }
}
