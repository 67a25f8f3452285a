import type { HopStore } from './open.js'
import type { Edge } from './state.js'

/**
 * What a reconciliation resolves. Its accepted state inherits this from the input that conflicted.
 */
export interface ResolvedConflict {
  edges: readonly Edge[]
  /** A remote commit, which becomes its second parent. */
  commit?: string
}

/**
 * Makes an attempt a reconciliation: its proposals may hold no markers, and need a passing check.
 */
export function markReconciling(
  store: HopStore,
  attemptId: string,
  conflict: ResolvedConflict,
): void {
  const sql = 'INSERT OR IGNORE INTO reconciliations VALUES (?, ?)'
  store.database.run(sql, attemptId, JSON.stringify(conflict))
}

/** Undefined unless the attempt is a reconciliation. */
export function conflictResolvedBy(
  { database }: HopStore,
  attemptId: string | null,
): ResolvedConflict | undefined {
  const sql = 'SELECT body FROM reconciliations WHERE attempt_id = ?'
  const row = database.get<{ body: string }>(sql, attemptId)
  return row && (JSON.parse(row.body) as ResolvedConflict)
}
