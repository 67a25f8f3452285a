import type Sqlite from 'better-sqlite3'
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { syncPath, withOpen } from './durable.js'
import { CommandError, errorCode, requireFormat, toCommandError } from './errors.js'
import { withLock } from './lock.js'
import { loadNative } from './package.js'

type Value = string | number | Buffer | null
type Parameters = Value[] | [Record<string, Value>]

/** A private SQLite file in WAL mode, in which a commit is durable when it returns. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>()

  private constructor(
    readonly file: string,
    private readonly connection: Sqlite.Database,
  ) {}

  /** `migrations[n]` takes the schema from format n to n + 1. */
  static async open(file: string, migrations: readonly string[]): Promise<Database> {
    // SQLite gives its WAL the mode of this file.
    if (!existsSync(file)) withOpen(file, 'a', () => syncPath(dirname(file)))
    const Connection = loadNative<typeof Sqlite>('better-sqlite3')
    // Naming the binding spares the library its search for it. Its types allow only a path here.
    const nativeBinding = loadNative<string>('better-sqlite3/build/Release/better_sqlite3.node')
    const connection = naming(file, () => new Connection(file, { timeout: 60_000, nativeBinding }))
    const database = new Database(file, connection)
    try {
      database.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON')
      // Parallel first opens would get SQLITE_BUSY from the switch to WAL.
      if (database.format() < migrations.length) {
        await withLock(`${file}.lock`, () => database.migrate(migrations))
      }
      requireFormat(database.format(), migrations.length, file)
      return database
    } catch (error) {
      database.close()
      throw error
    }
  }

  get<Row>(sql: string, ...parameters: Parameters): Row | undefined {
    return naming(this.file, () => this.prepare(sql).get(...parameters) as Row | undefined)
  }

  all<Row>(sql: string, ...parameters: Parameters): Row[] {
    return naming(this.file, () => this.prepare(sql).all(...parameters) as Row[])
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameters): number {
    return naming(this.file, () => this.prepare(sql).run(...parameters).changes)
  }

  exec(sql: string): void {
    naming(this.file, () => this.connection.exec(sql))
  }

  /** All of `action` or none. Inside another transaction, it becomes part of that one. */
  transaction<T>(action: () => T): T {
    if (this.connection.inTransaction) return action()
    this.run('BEGIN IMMEDIATE')
    try {
      const result = action()
      this.run('COMMIT')
      return result
    } catch (error) {
      if (this.connection.inTransaction) this.run('ROLLBACK')
      throw error
    }
  }

  /** A transaction that a kill cannot undo but a power cut may, which saves its sync. */
  unsyncedTransaction<T>(action: () => T): T {
    this.exec('PRAGMA synchronous = NORMAL')
    try {
      return this.transaction(action)
    } finally {
      this.exec('PRAGMA synchronous = FULL')
    }
  }

  /** Reads that all see the same moment, and keep no writer waiting. */
  snapshot<T>(read: () => T): T {
    return this.connection.transaction(read).deferred()
  }

  close(): void {
    this.connection.close()
  }

  private format(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0
  }

  private migrate(migrations: readonly string[]): void {
    this.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL')
    this.transaction(() => {
      for (let format = this.format(); format < migrations.length; format++) {
        this.exec(`${migrations[format]}; PRAGMA user_version = ${format + 1}`)
      }
    })
  }

  private prepare(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql)
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)))
    return statement
  }
}

/** SQLite's messages about the disk do not say which file they mean. */
function naming<T>(file: string, action: () => T): T {
  try {
    return action()
  } catch (error) {
    const { code, message, next } = toCommandError(error)
    if (code === 'unexpected' || !errorCode(error)?.startsWith('SQLITE_')) throw error
    throw new CommandError(code, `cannot use '${file}': ${message}`, { next, cause: error })
  }
}
