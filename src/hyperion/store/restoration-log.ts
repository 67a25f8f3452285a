// Lets a rollback or redo sync only once. Its intent is logged in the same transaction as its
// backups, and its files are written unsynced. After a power cut they are written again from the
// log. "Settling" the log syncs those files, and only then deletes their rows.
import { CommandError } from '../../system/errors.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import { type Intent, syncRewritten } from '../../worktree/rewrite/rewrite.js'
import { packRecord, unpackRecord } from './opaque.js'

/** A rollback or a redo, with all that another process needs to finish it. */
export interface Restoration {
  kind: 'rollback' | 'redo'
  /** The checkpoint restored, and the one that saved what it replaces. */
  target: string
  saved: string
  /** The worktree. Several can use one Git directory. */
  root: string
  intent: Intent
  indexPaths: TreePath[]
}

interface LogRow {
  seq: number
  /** Null while it is under way. */
  finishedAt: number | null
  restoration: Restoration
}

export class Log {
  constructor(private readonly db: Database) {}

  append(restoration: Restoration, finishedAt: number | null = null): void {
    const sql = 'INSERT INTO log (finishedAt, record) VALUES (?, ?)'
    this.db.run(sql, finishedAt, packRecord(restoration))
  }

  length(): number {
    const sql = 'SELECT (SELECT max(seq) FROM log) - (SELECT min(seq) FROM log) + 1 AS length'
    return this.db.get<{ length: number | null }>(sql)!.length ?? 0
  }

  hasFinishedBefore(time: number): boolean {
    return this.db.get('SELECT 1 FROM log WHERE finishedAt <= ?', time) !== undefined
  }

  rows(): LogRow[] {
    return this.db
      .all<{ seq: number; finishedAt: number | null; record: Buffer }>(
        'SELECT * FROM log ORDER BY seq',
      )
      .map(({ record, ...row }) => ({ ...row, restoration: this.parse(record) }))
  }

  /** Nothing is appended while a restoration is under way, so it is always the last row. */
  unfinished(): Restoration | undefined {
    const sql =
      'SELECT record FROM log WHERE seq = (SELECT max(seq) FROM log) AND finishedAt IS NULL'
    const row = this.db.get<{ record: Buffer }>(sql)
    return row && this.parse(row.record)
  }

  /** Not synced: after a power cut, the next command merely finds the restoration complete. */
  markFinished(): void {
    const sql = 'UPDATE log SET finishedAt = ? WHERE seq = (SELECT max(seq) FROM log)'
    this.db.unsyncedTransaction(() => this.db.run(sql, Date.now()))
  }

  /** Syncs the files of the finished rows in a worktree, and drops those rows. */
  settle(root: string): void {
    const rows = this.rows().filter(({ finishedAt }) => finishedAt !== null)
    if (rows.length === 0) return
    const intents = rows.map(({ restoration }) => restoration.intent)
    syncRewritten(
      root,
      intents.flatMap(({ steps, moves = [] }) => [...steps, ...moves]),
    )
    const sql = 'DELETE FROM log WHERE seq <= ?'
    this.db.unsyncedTransaction(() => this.db.run(sql, rows.at(-1)!.seq))
  }

  private parse(record: Buffer): Restoration {
    return unpackRecord<Restoration>(record) ?? damagedLog(this.db)
  }
}

export function damagedLog({ file }: Database): never {
  throw new CommandError('database_damaged', `the log in '${file}' is damaged`, {
    next: "run 'git hyperion doctor --repair'",
  })
}
