import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { reportInterrupted } from '../restore/interrupted.js'
import type { Origin } from '../store/journal-file.js'

export interface ListOptions {
  session?: string
  /** 50 by default; 0 for all. */
  limit?: number
}

export interface Listed {
  checkpointId: string
  /** Such as `@0`; null for a checkpoint that `@N` does not count. */
  shorthand: string | null
  createdAt: string
  label: string | null
  agent: string | null
  session: string | null
  origin: Origin
  status: 'active' | 'promoted'
  /** The files changed since the previous checkpoint, or for the first, since the commit. */
  filesChanged: number
  /** The bytes that it added to the store. */
  size: number
}

/** Newest first. */
export function list(hyperion: Hyperion, { session, limit = 50 }: ListOptions = {}): Listed[] {
  reportInterrupted(hyperion)
  const rows = hyperion.store.checkpoints.newestFirst(Math.floor(limit) || -1, session)
  rewriteJournals(hyperion, rows)
  let back = 0
  return rows.map((row) => ({
    checkpointId: row.id,
    shorthand: row.offered ? `@${back++}` : null,
    createdAt: row.createdAt,
    label: row.label,
    agent: row.agent,
    session: row.session,
    origin: row.origin,
    status: row.base ? 'active' : 'promoted',
    filesChanged: row.filesChanged,
    size: row.size,
  }))
}
