// Moves the store that release 0.1.0 kept in `.hyperion/` into the Git directory.
//
// Nothing is deleted before the new store holds it durably. An old store is known by a decoy `.git`
// folder in it, which goes last; so after a kill at any step, the next command starts again.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import type { Location } from '../git/repository/discovery.js'
import { syncPath } from '../system/durable.js'
import { CommandError, unlessAbsent } from '../system/errors.js'
import { withLock } from '../system/lock.js'
import { moveDurably } from '../system/move.js'
import { readText } from '../system/read-file.js'
import type { Hyperion } from './context.js'
import { rewriteJournals } from './journals.js'
import { importFormat1 } from './store/format-1.js'
import { journalFolder, journalIds } from './store/journal-file.js'
import { placeForDamagedStore } from './store/store.js'

/** In order of removal: `store.db` keeps the old release out. `ledger` is the stat cache. */
const OLD_FILES = [
  ...['contents', 'bases', 'rewrite', 'aside', 'ledger', 'expired', 'created'],
  ...['store.db', 'store.db-wal', 'store.db-shm', 'store.db.lock'],
]

/** Git never checks out a path with `.git` in it, so no repository can ship a false store. */
export function hasOldStore({ root }: Location): boolean {
  const decoy = `${root}/.hyperion/.git`
  if (!existsSync(decoy)) return false
  if (![`${root}/.hyperion`, decoy].every((path) => lstatSync(path).isDirectory())) return false
  // A submodule's `.git` has another configuration. A decoy that is half removed may have none.
  return readText(`${decoy}/config`)?.includes('hopStateFolder') ?? true
}

/** The caller holds the new store's lock. */
export function moveOldStore(hyperion: Hyperion): Promise<void> {
  const { store, repository, warnings } = hyperion
  const folder = `${repository.root}/.hyperion`
  return withLock(`${folder}/lock`, async () => {
    try {
      await importFormat1(store, folder, repository.root)
    } catch (error) {
      if (!isDamageIn(folder, error)) throw error
      const place = placeForDamagedStore(store.folder)
      moveDurably(folder, place)
      return void warnings.push(`${error.message}; moved what is left of that store to '${place}'`)
    }
    moveAsideFolders(`${folder}/aside`, store.asideFolder)
    // The old journals hold labels, and manifests lie beside them.
    for (const id of journalIds(repository)) remove(journalFolder(repository, id))
    rewriteJournals(hyperion, store.checkpoints.newestFirst())
    const temporary = readdirSync(folder).filter((name) => name.endsWith('.hop-tmp'))
    for (const name of [...temporary, ...OLD_FILES, 'lock']) remove(`${folder}/${name}`)
    syncPath(folder)
    remove(`${folder}/.git`)
  })
}

function isDamageIn(folder: string, error: unknown): error is CommandError {
  return (
    error instanceof CommandError &&
    ['store_missing', 'database_damaged'].includes(error.code) &&
    error.message.includes(`'${folder}/store.db'`)
  )
}

/** A folder that is already in `to` is whole. What a kill left of it in `from` is removed later. */
function moveAsideFolders(from: string, to: string): void {
  for (const name of unlessAbsent(() => readdirSync(from)) ?? []) {
    mkdirSync(to, { recursive: true, mode: 0o700 })
    syncPath(`${to}/..`)
    if (!existsSync(`${to}/${name}`)) moveDurably(`${from}/${name}`, `${to}/${name}`)
  }
}

function remove(path: string | undefined): void {
  if (path) rmSync(path, { recursive: true, force: true })
}
