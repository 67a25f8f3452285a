import type { Project } from '../project.js'

/** Adds an audit event. Call it in the transaction that does the deed; `detail` holds no prompt. */
export function audit(
  { database }: Project,
  event: string,
  subject: string | null,
  detail: object = {},
): void {
  database.run(
    'INSERT INTO audit (at, event, subject, detail) VALUES (?, ?, ?, ?)',
    Date.now(),
    event,
    subject,
    JSON.stringify(detail),
  )
}
