import type { Database } from '../../system/sqlite.js'
import type { Edge } from './state-format.js'

/** What a reconciliation's accepted state inherits from the input that conflicted. */
export interface ResolvedConflict {
  edges: readonly Edge[]
  /** A remote commit, which becomes its second parent. */
  commit?: string
}

export class Reconciliations {
  constructor(private readonly database: Database) {}

  /** Makes an attempt a reconciliation: its proposals must be free of markers, and pass a check. */
  add(attemptId: string, conflict: ResolvedConflict): void {
    const sql = 'INSERT OR IGNORE INTO reconciliations VALUES (?, ?)'
    this.database.run(sql, attemptId, JSON.stringify(conflict))
  }

  /** Whether the attempt resolves a conflict of the accepted line, and not one of its own task's. */
  settlesAcceptedLine(attemptId: string | null): boolean {
    const conflict = this.conflictOf(attemptId)
    return !!conflict && (conflict.edges.length > 0 || !!conflict.commit)
  }

  /** Undefined unless the attempt is a reconciliation. */
  conflictOf(attemptId: string | null): ResolvedConflict | undefined {
    const sql = 'SELECT body FROM reconciliations WHERE attempt_id = ?'
    const row = this.database.get<{ body: string }>(sql, attemptId)
    return row && (JSON.parse(row.body) as ResolvedConflict)
  }
}
