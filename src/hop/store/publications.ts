// How each branch last stood with its upstream.
import { audit } from './audit.js'
import type { HopStore } from './open.js'

export interface PushVerdict {
  status: 'not_configured' | 'pending' | 'held' | 'current' | 'diverged' | 'failed'
  reason?: string
  message?: string
  next?: string
}

export interface Publication extends PushVerdict {
  /** Such as `origin/main`. */
  upstream: string | null
  /** What is, or is to be, published. */
  commit: string | null
}

interface StoredPublication {
  publication: Publication
  /** The commit, the upstream and its known tip. The outcome applies while these stay the same. */
  situation: string | null
}

export function readPublication(
  { database }: HopStore,
  branch: string,
): StoredPublication | undefined {
  const sql = 'SELECT body, situation FROM publications WHERE branch = ?'
  const row = database.get<{ body: string; situation: string | null }>(sql, branch)
  return row && { publication: JSON.parse(row.body) as Publication, situation: row.situation }
}

/** A power cut may undo this, after which the outcome is worked out from the refs again. */
export function writePublication(
  store: HopStore,
  branch: string,
  { publication, situation }: StoredPublication,
): void {
  const { status, reason, upstream, commit } = publication
  store.database.unsyncedTransaction(() => {
    const sql = 'INSERT OR REPLACE INTO publications VALUES (?, ?, ?, ?, ?)'
    store.database.run(sql, branch, status, JSON.stringify(publication), situation, Date.now())
    audit(store, `publication.${status}`, branch, { reason, upstream, commit })
  })
}
