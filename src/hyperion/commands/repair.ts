// What `doctor --repair` does. It destroys nothing.
import { existsSync, mkdirSync, renameSync } from 'node:fs'
import { basename } from 'node:path'
import { hasObject } from '../../git/objects/objects.js'
import { readRef } from '../../git/refs/read.js'
import { setRef } from '../../git/refs/write.js'
import type { Location } from '../../git/repository/discovery.js'
import { CommandError } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import type { Hyperion } from '../context.js'
import { updateJournal } from '../journals.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { closeStores, storeLockOf } from '../open.js'
import { unlessDamaged } from '../store/damage.js'
import { placeForDamagedStore, storeFolderOf } from '../store/store.js'
import { Verifier } from '../verify.js'

/** Returns what it did, in words. */
export async function repairStore(hyperion: Hyperion): Promise<string[]> {
  const { store, repository } = hyperion
  const done: string[] = []
  for (const { id } of store.checkpoints.active()) {
    const journal = unlessDamaged(() => store.checkpoints.read(id, 'journal'))
    if (!journal || journal.workspaceRoot === repository.root) continue
    updateJournal(hyperion, id, { workspaceRoot: repository.root })
    done.push(`adopted ${id}, which was taken in '${journal.workspaceRoot}'`)
  }
  try {
    if (await finishInterrupted({ ...hyperion, warnings: done })) store.log.settle(repository.root)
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
  for (const row of store.checkpoints.active()) {
    const snapshot = unlessDamaged(() => store.snapshotOf(row))
    if (!snapshot) continue
    for (const { path, oid, state } of await verifier.lossesOf(snapshot).catch(() => [])) {
      if (state === 'dropped' || store.contents.condition(oid) === 'intact') continue
      if (store.contents.putFile(repository.root, path, row.seq)?.oid !== oid) continue
      store.contents.retain(oid)
      done.push(`saved a lost backup of ${row.id} again, from the tree`)
    }
  }
  return done
}

export function lostPins({ store, repository }: Hyperion): { pin: string; commit: string }[] {
  const pins = new Set(store.bases.all().flatMap(({ pin, isUsed }) => (pin && isUsed ? [pin] : [])))
  return [...pins]
    .map((pin) => ({ pin, commit: basename(pin) }))
    .filter(({ pin, commit }) => readRef(repository, pin) !== commit)
}

export async function setStoreAside(location: Location): Promise<string> {
  const folder = storeFolderOf(location)
  await closeStores(location.root)
  return withLock(storeLockOf(folder), () => {
    const place = placeForDamagedStore(folder)
    mkdirSync(place, 0o700)
    for (const name of ['bases', 'store.db-wal', 'store.db-shm', 'store.db', 'created']) {
      if (existsSync(`${folder}/${name}`)) renameSync(`${folder}/${name}`, `${place}/${name}`)
    }
    return place
  })
}
