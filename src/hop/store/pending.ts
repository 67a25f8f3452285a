// Work on the root that is recorded before it starts, so that the next command can finish it.
import type { Intent } from '../../worktree/rewrite/rewrite.js'
import type { HopStore } from './open.js'

export interface Pending {
  /** The files are going from the tree `from` to the accepted state `to`. */
  rewrite: { from: string; to: string; intent: Intent }
  /** The branch and the index are going from one accepted state to another. */
  projection: { from: string; to: string }
}

export function readPending<Kind extends keyof Pending>(
  { database }: HopStore,
  kind: Kind,
): Pending[Kind] | undefined {
  const row = database.get<{ body: string }>('SELECT body FROM pending WHERE kind = ?', kind)
  return row && (JSON.parse(row.body) as Pending[Kind])
}

export function recordPending<Kind extends keyof Pending>(
  { database }: HopStore,
  kind: Kind,
  body: Pending[Kind],
): void {
  database.run('INSERT OR REPLACE INTO pending VALUES (?, ?)', kind, JSON.stringify(body))
}

export function clearPending({ database }: HopStore, kind: keyof Pending): void {
  database.run('DELETE FROM pending WHERE kind = ?', kind)
}

export function isPending({ database }: HopStore): boolean {
  return database.get('SELECT 1 FROM pending') !== undefined
}
