// Lets an operation sync once. Its small files and its rewrite are recorded here, in the same
// commit as its backups, and are written with no sync of their own. A row goes only after what it
// describes has been synced; until then it can be replayed after a power cut.
import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { blobId } from '../../git/objects/blob-id.js'
import { writeDurably } from '../../system/durable.js'
import { CommandError } from '../../system/errors.js'
import type { Database } from '../../system/sqlite.js'
import { pathFromText, type TreePath } from '../../system/tree-path.js'
import { type Intent, syncRewritten } from '../../worktree/rewrite/rewrite.js'

/** A rollback or a redo, with all that another process needs to finish it. */
export interface Restoration {
  kind: 'rollback' | 'redo'
  /** The checkpoint restored, and the one that saved what it replaces. */
  target: string
  saved: string
  intent: Intent
  indexPaths: TreePath[]
}

export interface LogRow {
  seq: number
  finishedAt: number | null
  /** Text by path in the state folder. */
  files: Record<string, string>
  restoration?: Restoration
}

export class Log {
  private unlogged: Record<string, string> = {}

  constructor(
    private readonly db: Database,
    private readonly folder: string,
  ) {}

  /** Writes a file whose text the next `append` makes durable. */
  writeFile(file: string, text: string, isNew: boolean): void {
    // Nothing refers to a new file before that commit, so it needs no atomic replacement.
    if (isNew) writeFileSync(file, text, { mode: 0o600 })
    else writeDurably(file, text, { sync: false })
    this.unlogged[file.slice(this.folder.length + 1)] = text
  }

  /** Runs `action` and records the files that it wrote, in one durable commit. */
  append(action: () => Restoration | void): void {
    this.unlogged = {}
    this.db.transaction(() => {
      const restoration = action()
      const record = JSON.stringify({ files: this.unlogged, restoration })
      this.db.run(
        'INSERT INTO log (finishedAt, record) VALUES (?, ?)',
        restoration ? null : Date.now(),
        `${blobId(Buffer.from(record))} ${record}`,
      )
    })
  }

  length(): number {
    const sql = 'SELECT (SELECT max(seq) FROM log) - (SELECT min(seq) FROM log) + 1 AS length'
    return this.db.get<{ length: number | null }>(sql)!.length ?? 0
  }

  /** When the row at one end finished. Null if it is under way, and undefined if there is none. */
  finishedAt(end: 'min' | 'max'): number | null | undefined {
    const sql = `SELECT finishedAt FROM log WHERE seq = (SELECT ${end}(seq) FROM log)`
    return this.db.get<Pick<LogRow, 'finishedAt'>>(sql)?.finishedAt
  }

  rows(): LogRow[] {
    return this.db
      .all<{ seq: number; finishedAt: number | null; record: string }>(
        'SELECT * FROM log ORDER BY seq',
      )
      .map(({ record, ...row }) => ({ ...row, ...this.parse(record) }))
  }

  /** Nothing is appended while a restoration is under way, so it is always the last row. */
  unfinished(): Restoration | undefined {
    return this.finishedAt('max') === null ? this.rows().at(-1)?.restoration : undefined
  }

  /** If a power cut takes this back, the restoration is merely found to be complete. */
  markFinished(): void {
    this.db.unsyncedTransaction(() =>
      this.db.run(
        'UPDATE log SET finishedAt = ? WHERE seq = (SELECT max(seq) FROM log)',
        Date.now(),
      ),
    )
  }

  rewriteFiles({ files }: LogRow): void {
    for (const [path, text] of Object.entries(files)) {
      if (!/^checkpoints\/\w+\/\w+\.json$/.test(path)) continue
      mkdirSync(dirname(`${this.folder}/${path}`), { recursive: true, mode: 0o700 })
      writeDurably(`${this.folder}/${path}`, text, { sync: false })
    }
  }

  /** Syncs what the finished rows describe, and drops them. */
  settle(): void {
    const rows = this.rows().filter(({ finishedAt }) => finishedAt !== null)
    if (rows.length === 0) return
    const root = dirname(this.folder)
    const own = rows.flatMap(({ files }) => Object.keys(files))
    syncRewritten(root, [
      ...own.map((path) => ({ path: pathFromText(`${basename(this.folder)}/${path}`) })),
      ...rows.flatMap(({ restoration }) => [
        ...(restoration?.intent.steps ?? []),
        ...(restoration?.intent.moves ?? []),
      ]),
    ])
    this.db.unsyncedTransaction(() =>
      this.db.run('DELETE FROM log WHERE seq <= ?', rows.at(-1)!.seq),
    )
  }

  /** SQLite checks its pages, but not the text in them, and a record decides what is written. */
  private parse(record: string): Pick<LogRow, 'files' | 'restoration'> {
    const json = record.slice(record.indexOf(' ') + 1)
    if (record === `${blobId(Buffer.from(json))} ${json}`) return JSON.parse(json)
    throw new CommandError('database_damaged', `the log in '${this.db.file}' is damaged`, {
      next: "run 'git hyperion doctor --repair'",
    })
  }
}
