// Stores that a kill left with an intent on record and no file written yet.
import { packRecord, unpackRecord } from '../../../src/hyperion/store/opaque.js'
import { withDatabase } from '../../support/database.js'
import type { Place } from '../../support/sandbox.js'
import { supervise } from './supervise.js'

/** Kills the command as it is about to replace `a`. */
export async function interrupt(repo: Place, ...argv: string[]) {
  const ran = await supervise(repo, argv, ({ to }) => (to === 'a' ? 'kill' : undefined))
  if (ran.status !== 137) throw new Error(`it was not killed: ${ran.stderr}`)
}

export { withDatabase }

/** Changes the value in a column of a table's last row. */
export function editLast(
  file: string,
  table: string,
  column: string,
  edit: (value) => string | Buffer,
) {
  withDatabase(file, (database) => {
    const last = `WHERE rowid = (SELECT max(rowid) FROM ${table})`
    const text = database.prepare(`SELECT ${column} FROM ${table} ${last}`).pluck().get()
    database.prepare(`UPDATE ${table} SET ${column} = ? ${last}`).run(edit(text))
  })
}

/** Changes the JSON of one of Hyperion's records in a table's last row, keeping its hash right. */
export function forgeRecord(
  repo: Place,
  table: string,
  column: string,
  edit: (json: string) => string,
) {
  editLast(repo.path('.git/hyperion/store.db'), table, column, (packed) =>
    packRecord(JSON.parse(edit(JSON.stringify(unpackRecord(packed))))),
  )
}
