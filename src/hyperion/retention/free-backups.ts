// Frees what only one checkpoint needed, at a cost that follows that checkpoint's own changes.
//
// Each content is owned by the oldest checkpoint that may need it. Each checkpoint is built on the
// one before, so if a content was saved just once and the next checkpoint lacks it, no later one has
// it either. All other contents pass to the next checkpoint, until `gc` decides exactly.
import { rmSync } from 'node:fs'
import { deleteRefs } from '../../git/refs/write.js'
import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { Base } from '../store/base.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import { unlessDamaged } from '../store/damage.js'
import { journalFolder } from '../store/journal-file.js'
import type { Store } from '../store/store.js'

/** Frees the backups of `rows`, given oldest first. `forget` deletes their records as well. */
export async function release(
  hyperion: Hyperion,
  rows: CheckpointRow[],
  how: 'promote' | 'forget',
): Promise<void> {
  const { store, repository, options } = hyperion
  // Replaying the log after a power cut may need these backups, so the log is emptied first.
  store.log.settle(repository.root)
  store.transaction(() => {
    for (const row of rows) {
      if (row.base) releaseContents(store, row)
      if (how === 'forget') store.checkpoints.remove(row.id)
      else store.checkpoints.markPromoted(row.id)
    }
    // A checkpoint that was given up half way leaves contents owned by the number it was to have.
    // The next checkpoint may need them, and its number may now be a lower one.
    store.contents.passBackTo((store.checkpoints.newest()?.seq ?? 0) + 1)
  })
  for (const { id } of rows) {
    options.buffer?.release(id)
    const journal = how === 'forget' && journalFolder(repository, id)
    if (journal) rmSync(journal, { recursive: true, force: true })
  }
  if (how === 'promote') rewriteJournals(hyperion, rows)
  await releaseBases(hyperion, true)
  store.shrink()
}

/** Deletes unused bases. `keepNewest` leaves one for the next checkpoint to build on. */
export async function releaseBases(
  { store: { bases }, repository }: Hyperion,
  keepNewest: boolean,
): Promise<void> {
  for (const { id, pin, isUsed } of bases.all().slice(0, keepNewest ? -1 : undefined)) {
    if (isUsed) continue
    bases.remove(id)
    for (const file of Base.filesOf(bases.folder, id)) rmSync(file, { force: true })
    if (pin && !bases.hasPin(pin)) await deleteRefs(repository, [pin])
  }
}

function releaseContents(store: Store, row: CheckpointRow): void {
  const next = store.checkpoints.nextActive(row)
  const owned = store.contents.ownedBy(row.seq)
  const gone = next && owned.length > 0 ? unlessDamaged(() => goneIn(store, row, next)) : undefined
  for (const { oid, shared } of owned)
    if (!next || (!shared && gone?.has(oid))) store.contents.remove(oid)
  if (next) store.contents.passOn(row.seq, next.seq)
}

/** The contents that `row` has and `next` has not. */
function goneIn(store: Store, row: CheckpointRow, next: CheckpointRow): Set<string | undefined> {
  const [mine, theirs] = [store.snapshotOf(row), store.snapshotOf(next)]
  const changes = mine.changesTo(theirs)
  const gone = new Set([...mine.parts(), ...changes.map(({ before }) => before?.oid)])
  for (const oid of [...theirs.parts(), ...changes.map(({ after }) => after?.oid)]) gone.delete(oid)
  return gone
}
