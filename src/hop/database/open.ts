import { statSync } from 'node:fs'
import { Database } from '../../system/sqlite.js'
import { ATTEMPT_SCHEMA } from './attempt-schema.js'
import { STATE_SCHEMA } from './state-schema.js'

const MIGRATIONS = [STATE_SCHEMA + ATTEMPT_SCHEMA]

const opened = new Map<string, { inode: number | undefined; database: Promise<Database> }>()

/** hop.db, opened once in each process for as long as it is the same file. */
export function openHopDatabase(file: string): Promise<Database> {
  const known = opened.get(file)
  // An open file's inode cannot be given to another.
  if (known && known.inode === inodeOf(file)) return known.database
  const database = Database.open(file, MIGRATIONS)
  opened.set(file, { inode: inodeOf(file), database })
  database.catch(() => opened.delete(file))
  return database
}

function inodeOf(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.ino
}
