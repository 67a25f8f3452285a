import type { DatabaseSyncInstance, SqliteModule } from '@photostructure/sqlite'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { syncPath, withOpen } from './durable.js'
import { CommandError, errorCode, requireFormat, toCommandError } from './errors.js'
import { lazy } from './lazy.js'
import { withLock } from './lock.js'
import { loadNative, resolveNative } from './package.js'
import { type Parameters, Statement } from './sqlite-statement.js'

const OPTIONS = { timeout: 60_000, defensive: true, returnArrays: true }
/** SQLite keeps the WAL at about 4 MB. One large transaction swells it, until the next write. */
export const LARGEST_WAL = 5 * 2 ** 20
// fullfsync is for macOS, whose plain fsync stops at the drive's cache.
const PRAGMAS = `PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
  PRAGMA cache_size = -16000; PRAGMA journal_size_limit = ${LARGEST_WAL}`

// The binding alone loads in half the time of the library's main file. The version is pinned exactly.
const sqlite = lazy(() => {
  const folder = dirname(resolveNative('@photostructure/sqlite/package.json'))
  const libc = existsSync('/etc/alpine-release') ? 'musl' : 'glibc'
  const binding = `${process.platform}-${process.arch}/@photostructure+sqlite.${libc}.node`
  return loadNative<SqliteModule>(join(folder, 'prebuilds', binding))
})

/** A private SQLite file in WAL mode, in which a transaction is durable when it returns. */
export class Database {
  private readonly statements = new Map<string, Statement>()

  private constructor(
    readonly file: string,
    private readonly connection: DatabaseSyncInstance,
  ) {}

  /** `migrations[n]` takes the schema from format n to n + 1. */
  static async open(file: string, migrations: readonly string[]): Promise<Database> {
    // SQLite gives its WAL the mode of this file.
    if (!existsSync(file)) withOpen(file, 'a', () => syncPath(dirname(file)))
    const { DatabaseSync } = sqlite()
    const connection = withSqliteErrors(file, () => new DatabaseSync(file, OPTIONS))
    const database = new Database(file, connection)
    try {
      database.exec(PRAGMAS)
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
    return withSqliteErrors(this.file, () => this.prepare(sql).get(parameters) as Row | undefined)
  }

  all<Row>(sql: string, ...parameters: Parameters): Row[] {
    return withSqliteErrors(this.file, () => this.prepare(sql).all(parameters) as Row[])
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameters): number {
    return withSqliteErrors(this.file, () => this.prepare(sql).run(parameters))
  }

  exec(sql: string): void {
    withSqliteErrors(this.file, () => this.connection.exec(sql))
  }

  /**
   * Stores all of the writes of `action`, or none. Inside another transaction, it joins that one.
   */
  transaction<T>(action: () => T): T {
    return this.transact('BEGIN IMMEDIATE', action)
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

  /** Runs `read` in a transaction whose queries all see one moment, and which blocks no writer. */
  snapshot<T>(read: () => T): T {
    return this.transact('BEGIN DEFERRED', read)
  }

  /** A value that differs once any process, this one included, has changed the database. */
  changeStamp(): string {
    const sql = "SELECT data_version || ':' || total_changes() AS stamp FROM pragma_data_version"
    return this.get<{ stamp: string }>(sql)!.stamp
  }

  /**
   * The library lets go of the file only once the statements have been collected as garbage. So the
   * WAL is emptied here, and the file is whole by itself from now on.
   */
  close(): void {
    if (!this.connection.isOpen) return
    try {
      this.connection.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)')
    } catch {
      // What cannot be moved into the file stays in the WAL, where the next reader finds it.
    }
    this.connection.close()
    this.statements.clear()
  }

  private transact<T>(begin: string, action: () => T): T {
    if (this.connection.isTransaction) return action()
    this.run(begin)
    try {
      const result = action()
      this.run('COMMIT')
      return result
    } catch (error) {
      if (this.connection.isTransaction) this.run('ROLLBACK')
      throw error
    }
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

  private prepare(sql: string): Statement {
    let statement = this.statements.get(sql)
    if (!statement) this.statements.set(sql, (statement = new Statement(this.connection, sql)))
    return statement
  }
}

/** The library gives no code for an error among the rows of `all`, only SQLite's words for it. */
const CODES_BY_MESSAGE: [words: RegExp, code: string][] = [
  [/^database or disk is full/, 'SQLITE_FULL'],
  [/^attempt to write a readonly/, 'SQLITE_READONLY'],
  [/^unable to open database/, 'SQLITE_CANTOPEN'],
  [/^disk I\/O error/, 'SQLITE_IOERR'],
  [/^(database disk image is malformed|malformed database schema)/, 'SQLITE_CORRUPT'],
  [/^file is not a database/, 'SQLITE_NOTADB'],
]

/** Adds SQLite's own code to an error, and names the file, which SQLite's messages do not. */
function withSqliteErrors<T>(file: string, action: () => T): T {
  try {
    return action()
  } catch (thrown) {
    if (errorCode(thrown) !== 'ERR_SQLITE_ERROR') throw thrown
    const error = thrown as Error & { code: string; sqliteCodeName?: string }
    error.code =
      error.sqliteCodeName ??
      CODES_BY_MESSAGE.find(([words]) => words.test(error.message))?.[1] ??
      'SQLITE_ERROR'
    const { code, message, next } = toCommandError(error)
    if (code === 'unexpected') throw error
    throw new CommandError(code, `cannot use '${file}': ${message}`, { next, cause: error })
  }
}
