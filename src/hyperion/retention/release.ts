// Frees what only one checkpoint needed, at a cost that follows that checkpoint's own changes.
//
// Each content is owned by the oldest checkpoint that may need it. Checkpoints are built one on
// the next, so a content that was saved just once and that the next lacks is needed by no later
// one either. All else passes to the next; `gc` then decides exactly.
import { rmSync } from 'node:fs'
import { deleteRefs } from '../../git/refs/write.js'
import type { Hyperion } from '../session.js'
import { type CheckpointRow, type Store, unlessDamaged } from '../store/store.js'

/** Frees the rows' backups, oldest first, and with `forget` their records too. */
export async function release(
  hyperion: Hyperion,
  rows: CheckpointRow[],
  forget: boolean,
): Promise<void> {
  const { store, options } = hyperion
  // The log must not outlive a backup that replaying it would need.
  store.log.settle()
  const unneeded = store.db.transaction(() => rows.flatMap((row) => releaseRow(store, row, forget)))
  for (const { id } of rows) options.buffer?.release(id)
  for (const path of unneeded) rmSync(path, { recursive: true, force: true })
  await releaseBases(hyperion, true)
  shrink(store)
}

/** `keepNewest` spares the next checkpoint the making of a base. */
export async function releaseBases(
  { store, repository }: Hyperion,
  keepNewest: boolean,
): Promise<void> {
  const unused = store.db.all<{ id: string; pin: string | null }>(
    `SELECT id, pin FROM bases WHERE NOT EXISTS (SELECT 1 FROM checkpoints WHERE base = bases.id)
     AND NOT (? AND rowid = (SELECT max(rowid) FROM bases))`,
    Number(keepNewest),
  )
  for (const { id, pin } of unused) {
    const files = store.base(id).files()
    store.db.run('DELETE FROM bases WHERE id = ?', id)
    for (const file of files) rmSync(file, { force: true })
    if (pin && !store.db.get('SELECT 1 FROM bases WHERE pin = ?', pin))
      await deleteRefs(repository, [pin])
  }
}

/** Gives freed space back, and leaves no freed bytes in the WAL. */
export function shrink({ db }: Store): void {
  db.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)')
}

/** Returns the paths to delete after the commit. */
function releaseRow(store: Store, row: CheckpointRow, forget: boolean): string[] {
  const files = row.manifest ? releaseContents(store, row) : []
  const change = forget
    ? 'DELETE FROM checkpoints'
    : 'UPDATE checkpoints SET manifest = NULL, base = NULL, undo = NULL, offered = 0, size = 0'
  store.db.run(`${change} WHERE seq = ?`, row.seq)
  return [...files, forget ? store.folderOf(row.id) : `${store.folderOf(row.id)}/manifest.json`]
}

function releaseContents(store: Store, row: CheckpointRow): string[] {
  const next = store.row('WHERE seq > ? AND manifest IS NOT NULL ORDER BY seq', row.seq)
  const owned = store.db.all<{ oid: string; shared: number }>(
    'SELECT oid, shared FROM contents WHERE owner = ?',
    row.seq,
  )
  const dropped =
    next && owned.length > 0 ? unlessDamaged(() => droppedBy(store, row, next)) : undefined
  const dead = owned.filter(({ oid, shared }) => !next || (!shared && dropped?.has(oid)))
  const files = dead.flatMap(({ oid }) => store.contents.remove(oid))
  if (next) store.db.run('UPDATE contents SET owner = ? WHERE owner = ?', next.seq, row.seq)
  return files
}

function droppedBy(store: Store, row: CheckpointRow, next: CheckpointRow): Set<string | undefined> {
  const [mine, theirs] = [store.snapshotOf(row), store.snapshotOf(next)]
  const changes = mine.changesTo(theirs)
  const dropped = new Set([...mine.parts(), ...changes.map(({ before }) => before?.oid)])
  for (const oid of [...theirs.parts(), ...changes.map(({ after }) => after?.oid)])
    dropped.delete(oid)
  return dropped
}
