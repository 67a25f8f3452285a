import type { HopStore } from './open.js'

/** Where the commit adds a credential. Undefined if it has not been scanned. */
export function findingsIn({ database }: HopStore, commit: string): string[] | undefined {
  const sql = 'SELECT places FROM scans WHERE commit_id = ?'
  const row = database.get<{ places: string }>(sql, commit)
  return row && (JSON.parse(row.places) as string[])
}

/** Takes the places by commit. If a power cut undoes this, those commits are scanned again. */
export function storeFindings({ database }: HopStore, findings: Map<string, string[]>): void {
  database.unsyncedTransaction(() => {
    for (const [commit, places] of findings) {
      database.run('INSERT OR IGNORE INTO scans VALUES (?, ?)', commit, JSON.stringify(places))
    }
  })
}
