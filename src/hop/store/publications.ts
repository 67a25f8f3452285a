// How each branch last stood with its upstream.
import type { Database } from '../../system/sqlite.js'
import type { Audit } from './audit.js'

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

export class Publications {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  get(branch: string): StoredPublication | undefined {
    const sql = 'SELECT body, situation FROM publications WHERE branch = ?'
    const row = this.database.get<{ body: string; situation: string | null }>(sql, branch)
    return row && { publication: JSON.parse(row.body) as Publication, situation: row.situation }
  }

  /** Records that `post-commit` is being run for a commit. False if it has been already. */
  claimPostCommit(commit: string): boolean {
    const event = 'hook.post-commit'
    return this.database.transaction(() => {
      const sql = 'SELECT 1 FROM audit WHERE subject = ? AND event = ?'
      const isFirst = this.database.get(sql, commit, event) === undefined
      if (isFirst) this.audit.add(event, commit)
      return isFirst
    })
  }

  /** A power cut may undo this, after which the outcome is worked out from the refs again. */
  set(branch: string, { publication, situation }: StoredPublication): void {
    const { status, reason, upstream, commit } = publication
    this.database.unsyncedTransaction(() => {
      const sql = 'INSERT OR REPLACE INTO publications VALUES (?, ?, ?, ?, ?)'
      this.database.run(sql, branch, status, JSON.stringify(publication), situation, Date.now())
      this.audit.add(`publication.${status}`, branch, { reason, upstream, commit })
    })
  }
}
