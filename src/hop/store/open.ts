import { chmodSync, statSync } from 'node:fs'
import { Database } from '../../system/sqlite.js'
import { ATTEMPT_SCHEMA } from './schema/attempt-schema.js'
import { FORMAT_2 } from './schema/format-2.js'
import { STATE_SCHEMA } from './schema/state-schema.js'

/** What the store's queries need. A Project will do. */
export interface HopStore {
  database: Database
}

export const SCHEMA = STATE_SCHEMA + ATTEMPT_SCHEMA

/** Each entry takes hop.db one format further. A released one is never edited. */
const MIGRATIONS = [SCHEMA, FORMAT_2]
const WRITABLE = 0o200

const opened = new Map<string, { identity: string; database: Promise<Database> }>()

/** hop.db, opened once in each process for as long as it is the same file. */
export function openHopDatabase(file: string): Promise<Database> {
  const known = opened.get(file)
  if (known?.identity === identityOf(file)) return known.database
  unprotectSideFiles(file)
  const database = Database.open(file, MIGRATIONS)
  opened.set(file, { identity: identityOf(file), database })
  database.catch(() => opened.delete(file))
  return database
}

/** Tells a file from one that replaced it. While it is open, its inode cannot be reused. */
function identityOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  return `${stats?.ino}:${stats?.mode}`
}

/** If the database was once opened read-only, SQLite left its `-wal` and `-shm` files read-only. */
function unprotectSideFiles(file: string): void {
  const modeOf = (path: string): number | undefined =>
    statSync(path, { throwIfNoEntry: false })?.mode
  const mode = modeOf(file) ?? 0
  for (const side of mode & WRITABLE ? [`${file}-wal`, `${file}-shm`] : []) {
    if (!((modeOf(side) ?? mode) & WRITABLE)) chmodSync(side, mode)
  }
}

/** Takes a hop.db to the newest format, and closes it. */
export async function upgradeHopDatabase(file: string): Promise<void> {
  ;(await Database.open(file, MIGRATIONS)).close()
}
