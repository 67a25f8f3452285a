// The proposals that wait for a person's approval: at most one for each attempt.
import type { Database } from '../../system/sqlite.js'

/** How the landing was asked for, so that an approval lands it in the same way. */
export interface LandingTerms {
  onto?: string
  command?: readonly string[]
  /** A credential was redacted from `command`, so it cannot be run again. */
  commandRedacted?: boolean
  noVerify?: boolean
}

export interface ReviewRow extends LandingTerms {
  attemptId: string
  proposalId: string
  createdAt: number
}

export class Reviews {
  constructor(private readonly database: Database) {}

  /** Oldest first. */
  all(): ReviewRow[] {
    const sql = `SELECT attempt_id AS attemptId, proposal_id AS proposalId, body,
    created_at AS createdAt FROM reviews ORDER BY rowid`
    return this.database
      .all<ReviewRow & { body: string }>(sql)
      .map(({ body, ...row }) => ({ ...row, ...(JSON.parse(body) as LandingTerms) }))
  }

  add(attemptId: string, proposalId: string, terms: LandingTerms): void {
    const sql = 'INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)'
    this.database.run(sql, attemptId, proposalId, JSON.stringify(terms), Date.now())
  }

  remove(proposalId: string): void {
    this.database.run('DELETE FROM reviews WHERE proposal_id = ?', proposalId)
  }

  removeOfAttempt(attemptId: string): void {
    this.database.run('DELETE FROM reviews WHERE attempt_id = ?', attemptId)
  }
}
