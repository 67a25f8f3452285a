// Work on the root that is recorded before it starts, so that the next command can finish it.
import type { Database } from '../../system/sqlite.js'
import type { Intent } from '../../worktree/rewrite/rewrite.js'

export interface Pending {
  /** The files are going from the tree `from` to the accepted state `to`. */
  rewrite: { from: string; to: string; intent: Intent }
  /** The branch and the index are going from one accepted state to another. */
  projection: { from: string; to: string }
}

export class PendingWork {
  constructor(private readonly database: Database) {}

  get<Kind extends keyof Pending>(kind: Kind): Pending[Kind] | undefined {
    const row = this.database.get<{ body: string }>('SELECT body FROM pending WHERE kind = ?', kind)
    return row && (JSON.parse(row.body) as Pending[Kind])
  }

  record<Kind extends keyof Pending>(kind: Kind, body: Pending[Kind]): void {
    this.database.run('INSERT OR REPLACE INTO pending VALUES (?, ?)', kind, JSON.stringify(body))
  }

  clear(kind: keyof Pending): void {
    this.database.run('DELETE FROM pending WHERE kind = ?', kind)
  }

  any(): boolean {
    return this.database.get('SELECT 1 FROM pending') !== undefined
  }
}
