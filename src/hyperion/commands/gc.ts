// Expires old checkpoints, then removes whatever nothing needs, leftovers of crashes included.
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import { readIndex } from '../../git/index/index-reader.js'
import { deleteRefs, listRefs } from '../../git/refs/write.js'
import { entryOf } from '../../git/worktrees.js'
import { diskUse } from '../../system/disk-use.js'
import { TEMPORARY_SUFFIX } from '../../system/durable.js'
import { unlessAbsent } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import { readPath } from '../../worktree/files/read-entry.js'
import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { expire, type Expired } from '../retention/expiry.js'
import { releaseBases } from '../retention/free-backups.js'
import { readSettings } from '../settings.js'
import { PINS, pinPrefixOf } from '../store/base.js'
import { ID_PREFIX } from '../store/checkpoints.js'
import { unlessDamaged } from '../store/damage.js'
import { DRAFT_NAME, journalFolder, journalIds } from '../store/journal-file.js'
import { needsOf } from '../store/snapshot.js'
import type { Store } from '../store/store.js'

export interface Collected extends Expired {
  freedBytes: number
}

export async function gc(hyperion: Hyperion): Promise<Collected> {
  const { store, repository } = hyperion
  await finishInterrupted(hyperion)
  const before = diskUse(store.folder)
  store.log.settle(repository.root)
  removeUnneededContents(store)
  const expired = await expire(hyperion, (await readSettings(hyperion)).retention)
  await releaseBases(hyperion, false)
  if (expired.expired.length > 0) removeUnneededContents(store)
  for (const path of leftovers(hyperion)) rmSync(path, { recursive: true, force: true })
  await removeUnneededPins(hyperion)
  rewriteJournals(hyperion, store.checkpoints.newestFirst())
  store.shrink()
  return { ...expired, freedBytes: Math.max(0, before - diskUse(store.folder)) }
}

/** The files that no record refers to. Those that Git tracks came with the repository, and stay. */
export function leftovers({ store, repository }: Hyperion): string[] {
  const strays = (directory: string, isStray: (name: string) => boolean): string[] =>
    (unlessAbsent(() => readdirSync(directory)) ?? [])
      .filter(isStray)
      .map((name) => join(directory, name))
  const bases = new Set(store.bases.all().map(({ id }) => id))
  const isTemporary = (name: string): boolean =>
    name.endsWith(TEMPORARY_SUFFIX) || name === DRAFT_NAME
  const isTracked = (path: string): boolean =>
    readIndex(repository.gitDir).holdsAtOrUnder(relative(repository.root, path) as TreePath)
  return [
    ...strays(store.folder, isTemporary),
    ...strays(store.scratchFolder(), () => true),
    ...strays(store.bases.folder, (name) => isTemporary(name) || !bases.has(name.split('.')[0]!)),
    // A server of release 0.1.0 can write its lock and stat cache after its store has been moved.
    ...['lock', 'ledger']
      .filter((name) => readPath(repository.root, `.hyperion/${name}` as TreePath))
      .map((name) => `${repository.root}/.hyperion/${name}`),
    ...journalIds(repository).flatMap((id) => {
      const folder = journalFolder(repository, id)
      if (!folder || !id.startsWith(ID_PREFIX)) return []
      return store.checkpoints.byId(id) ? strays(folder, isTemporary) : [folder]
    }),
  ].filter((path) => !isTracked(path))
}

function removeUnneededContents(store: Store): void {
  const [needed, listed] = [new Set<string>(), new Set<string>()]
  // What a damaged checkpoint needs is unknown, so all that is as old as it is stays.
  let newestDamaged = 0
  for (const row of store.checkpoints.active()) {
    const isWhole = unlessDamaged(() => {
      const snapshot = store.snapshotOf(row)
      for (const oid of snapshot.parts()) needed.add(oid)
      for (const [key, list] of needsOf(snapshot)) {
        if (!listed.has(key)) for (const { oid } of list()) needed.add(oid)
        listed.add(key)
      }
      return true
    })
    if (!isWhole) newestDamaged = row.seq
  }
  store.transaction(() => {
    for (const { oid } of store.contents.ownedByLaterThan(newestDamaged))
      if (!needed.has(oid)) store.contents.remove(oid)
  })
}

/** Removes this worktree's pins that no base has, and the pins of worktrees that are gone. */
async function removeUnneededPins({ store, repository }: Hyperion): Promise<void> {
  const unneeded = [...(await listRefs(repository, PINS)).keys()].filter((pin) => {
    if (pin.startsWith(pinPrefixOf(repository))) return !store.bases.hasPin(pin)
    const [kind, name] = pin.slice(PINS.length).split('/')
    return kind === 'worktrees' && !existsSync(entryOf(repository, name ?? ''))
  })
  if (unneeded.length > 0) await deleteRefs(repository, unneeded)
}
