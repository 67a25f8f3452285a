// The branches for which a landing found the root busy. They catch up once it is free. A branch
// that is behind only because of `accept` is not among them.
import type { Database } from '../../system/sqlite.js'

export class Deferrals {
  constructor(private readonly database: Database) {}

  has(branch: string): boolean {
    return this.database.get('SELECT 1 FROM deferrals WHERE branch = ?', branch) !== undefined
  }

  add(branch: string): void {
    if (!this.has(branch)) this.database.run('INSERT OR IGNORE INTO deferrals VALUES (?)', branch)
  }

  remove(branch: string): void {
    if (this.has(branch)) this.database.run('DELETE FROM deferrals WHERE branch = ?', branch)
  }
}
