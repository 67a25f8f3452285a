// A reconciliation is an attempt that resolves a conflict. Its landing settles the input that had it.
import type { Stage } from '../../git/diff/merge.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Edge } from './state-format.js'

/** What a reconciliation's accepted state inherits from the input that conflicted. */
export interface ResolvedConflict {
  edges: readonly Edge[]
  /** A remote commit, which becomes its second parent. */
  commit?: string
  /** The commits that the input's attempt had merged. */
  merged?: string[]
}

export interface ConflictedFile {
  path: TreePath
  stages: Stage[]
  hasMarkers: boolean
}

export interface Reconciliation extends ResolvedConflict {
  /** The conflicts of the attempt's last merge that had any. Formats 1 and 2 did not record them. */
  files?: ConflictedFile[]
  /** Those of them that are yet to be put into the workspace's index. */
  toStage?: TreePath[]
}

export class Reconciliations {
  constructor(private readonly database: Database) {}

  /**
   * Makes an attempt a reconciliation: its proposals must resolve `files`, and pass a check. If it
   * is one already, it keeps what it inherits.
   */
  add(attemptId: string, conflict: ResolvedConflict, files: ConflictedFile[] = []): void {
    const toStage = files.map(({ path }) => path)
    this.set(attemptId, { ...(this.conflictOf(attemptId) ?? conflict), files, toStage })
  }

  setToStage(attemptId: string, toStage: TreePath[]): void {
    const known = this.conflictOf(attemptId)
    if (known) this.set(attemptId, { ...known, toStage })
  }

  /**
   * Whether the attempt has a conflict of the accepted line to settle: that of a pull, an undo or a
   * replay. A proposal's conflict is its own task's, as is all work after the attempt's landing.
   */
  settlesAcceptedLine(attemptId: string | null): boolean {
    const conflict = this.conflictOf(attemptId)
    if (!conflict?.commit && !conflict?.edges.some(({ type }) => type !== 'lands')) return false
    const sql = `SELECT 1 FROM states WHERE attempt_id = :attemptId AND kind = 'proposal'
    AND seq > (SELECT min(seq) FROM states WHERE attempt_id = :attemptId AND kind = 'accepted')`
    return this.database.get(sql, { attemptId }) === undefined
  }

  /** Undefined unless the attempt is a reconciliation. */
  conflictOf(attemptId: string | null): Reconciliation | undefined {
    const sql = 'SELECT body FROM reconciliations WHERE attempt_id = ?'
    const row = this.database.get<{ body: string }>(sql, attemptId)
    return row && (JSON.parse(row.body) as Reconciliation)
  }

  private set(attemptId: string, reconciliation: Reconciliation): void {
    const sql = 'INSERT OR REPLACE INTO reconciliations VALUES (?, ?)'
    this.database.run(sql, attemptId, JSON.stringify(reconciliation))
  }
}
