// Raw access to a store, through the product's own copy of SQLite: a second copy in one process
// would not see the first one's locks, and would delete its WAL.
import { DatabaseSync, enhance } from '@photostructure/sqlite'

export function openDatabase(file: string) {
  return enhance(new DatabaseSync(file, { timeout: 5000 }))
}

export function withDatabase<T>(file: string, use: (database) => T) {
  const database = openDatabase(file)
  try {
    return use(database)
  } finally {
    // Closing does neither while a statement is still to be collected as garbage.
    if (database.isTransaction) database.exec('ROLLBACK')
    database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)')
    database.close()
  }
}

/** Runs one statement, and returns its rows. */
export function query(file: string, statement: string, ...parameters: unknown[]) {
  return withDatabase(file, (database) => database.prepare(statement).all(...parameters))
}
