import type { Database } from '../../system/sqlite.js'

export class SecretScans {
  constructor(private readonly database: Database) {}

  /** Where the commit adds a credential. Undefined if it has not been scanned. */
  findingsIn(commit: string): string[] | undefined {
    const sql = 'SELECT places FROM scans WHERE commit_id = ?'
    const row = this.database.get<{ places: string }>(sql, commit)
    return row && (JSON.parse(row.places) as string[])
  }

  /** Stores each commit's findings. If a power cut undoes this, those commits are scanned again. */
  add(findings: Map<string, string[]>): void {
    this.database.unsyncedTransaction(() => {
      for (const [commit, places] of findings) {
        this.database.run(
          'INSERT OR IGNORE INTO scans VALUES (?, ?)',
          commit,
          JSON.stringify(places),
        )
      }
    })
  }
}
