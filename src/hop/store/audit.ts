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
    return this.select(`${taskId ? ofTask : ''} ORDER BY +seq`, taskId ? { taskId } : {})
  }

  /** The events that came after the one with this number, oldest first. */
  after(number: number): AuditEvent[] {
    return this.select('WHERE seq > :number ORDER BY seq', { number })
  }

  private select(clauses: string, parameters: Record<string, string | number>): AuditEvent[] {
    const sql = `SELECT at, event, subject, detail FROM audit ${clauses}`
    return this.database
      .all<AuditEvent & { detail: string }>(sql, parameters)
      .map((event) => ({ ...event, detail: JSON.parse(event.detail) as unknown }))
  }
}
