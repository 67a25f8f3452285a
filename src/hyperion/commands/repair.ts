// What `doctor --repair` does. It destroys nothing.
import { existsSync, mkdirSync, renameSync } from 'node:fs'
import { readRef } from '../../git/refs/read.js'
import { hasObject } from '../../git/objects/objects.js'
import { setRef } from '../../git/refs/write.js'
import { CommandError } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { withLock } from '../../system/lock.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { closeStores, type Hyperion, lockOf } from '../session.js'
import { createJournal, JOURNAL_VERSION, openJournal } from '../store/journal.js'
import type { Snapshot } from '../store/snapshot.js'
import { type CheckpointRow, unlessDamaged } from '../store/store.js'
import { Verifier } from '../verify.js'

export async function mend(hyperion: Hyperion): Promise<string[]> {
  const { store, repository } = hyperion
  const done: string[] = []
  try {
    if (await finishInterrupted({ ...hyperion, warnings: done })) store.log.settle()
  } catch (error) {
    if (!(error instanceof CommandError)) throw error
    const { saved } = store.log.unfinished()!
    store.log.markFinished()
    done.push(
      `gave up an interrupted restore (${error.message}); the tree from before it is ${saved}`,
    )
  }
  for (const { pin, commit } of lostPins(hyperion)) {
    if (!(await hasObject(repository, commit))) continue
    await setRef(repository, pin, commit)
    done.push(`restored the ref '${pin}'`)
  }
  const verifier = new Verifier(hyperion)
  for (const row of store.rows('WHERE manifest IS NOT NULL ORDER BY seq')) {
    const snapshot = unlessDamaged(() => store.snapshotOf(row))
    if (!snapshot) continue
    if (mendJournal(hyperion, row, snapshot)) done.push(`rewrote the journal of ${row.id}`)
    for (const { path, oid } of await verifier.lossesOf(snapshot).catch(() => [])) {
      const isMended =
        store.contents.condition(oid) !== 'intact' &&
        store.contents.putFile(repository.root, path, row.seq)?.oid === oid
      if (isMended) store.contents.retain(oid)
      if (isMended) done.push(`saved a lost backup of ${row.id} again, from the tree`)
    }
  }
  return done
}

/** Returns whether the journal was lost, or named another place. */
function mendJournal(
  { store, repository }: Hyperion,
  row: CheckpointRow,
  snapshot: Snapshot,
): boolean {
  const journal = unlessDamaged(() => openJournal(store, row.id))
  if (journal?.data.workspaceRoot === repository.root) return false
  const { createdAt, origin, label, agent, session } = row
  store.log.append(() => {
    if (journal) return journal.update((data) => (data.workspaceRoot = repository.root))
    createJournal(store, {
      version: JOURNAL_VERSION,
      checkpointId: row.id,
      createdAt,
      origin,
      label,
      agent,
      session,
      strategy: 'pure-manifest',
      status: 'active',
      workspaceRoot: repository.root,
      parent: null,
      gitHead: snapshot.manifest.head.commit,
      ignoredPatterns: unlessDamaged(() => store.coverageOf(snapshot).settings.skip) ?? [],
      baseline: {
        files: snapshot.manifest.files,
        gitTracked: unlessDamaged(() => snapshot.base.index().count) ?? 0,
      },
      dirty: { created: 0, modified: 0, deleted: 0 },
    })
  })
  return true
}

export function lostPins({ store, repository }: Hyperion): { pin: string; commit: string }[] {
  const sql = `SELECT DISTINCT pin, record ->> 'commit' AS "commit" FROM bases WHERE pin IS NOT NULL AND id IN (SELECT base FROM checkpoints)`
  return store.db
    .all<{ pin: string; commit: string }>(sql)
    .filter(({ pin, commit }) => readRef(repository, pin) !== commit)
}

export async function setStoreAside(root: string): Promise<string> {
  const folder = `${root}/.hyperion`
  const shelf = `${folder}/aside/${newId('store-')}`
  await closeStores(root)
  await withLock(lockOf(folder), () => {
    mkdirSync(shelf, { recursive: true, mode: 0o700 })
    for (const name of [
      'checkpoints',
      'bases',
      'contents',
      'store.db-wal',
      'store.db-shm',
      'store.db',
      'created',
    ]) {
      if (existsSync(`${folder}/${name}`)) renameSync(`${folder}/${name}`, `${shelf}/${name}`)
    }
  })
  return shelf
}
