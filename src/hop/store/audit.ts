import type { Database } from '../../system/sqlite.js'

export interface AuditEvent {
  at: number
  event: string
  subject: string | null
  detail: unknown
}

export class Audit {
  constructor(private readonly database: Database) {}

  /** Adds an event, in the transaction that makes the change. `detail` must hold no prompt. */
  add(event: string, subject: string | null, detail: object = {}): void {
    this.database.run(
      'INSERT INTO audit (at, event, subject, detail) VALUES (?, ?, ?, ?)',
      Date.now(),
      event,
      subject,
      JSON.stringify(detail),
    )
  }

  /** The number of the newest event. Each new state, check and end of an attempt raises it. */
  newest(): number {
    return this.database.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM audit')!.seq ?? 0
  }

  /** Every event, or those about one task's states, attempts and evidence. Oldest first. */
  events(taskId?: string): AuditEvent[] {
    const ofTask = `WHERE subject IN (SELECT id FROM states WHERE task_id = :taskId
    UNION SELECT id FROM attempts WHERE task_id = :taskId
    UNION SELECT id FROM evidence WHERE attempt_id IN (SELECT id FROM attempts WHERE task_id = :taskId))`
    const sql = `SELECT at, event, subject, detail FROM audit ${taskId ? ofTask : ''} ORDER BY +seq`
    return this.database
      .all<AuditEvent & { detail: string }>(sql, taskId ? { taskId } : {})
      .map((event) => ({ ...event, detail: JSON.parse(event.detail) as unknown }))
  }
}
