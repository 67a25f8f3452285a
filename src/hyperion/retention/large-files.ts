// Brings the store under its size limit by dropping older versions of large files from automatic
// checkpoints. All else in those checkpoints can still be restored.
import { DAY_MS } from '../../system/time.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import type { Hyperion } from '../context.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import { unlessDamaged } from '../store/damage.js'
import { isNeededBy, type Need, needsOf } from '../store/snapshot.js'
import type { Store } from '../store/store.js'

/** One content of a large file. */
interface Version {
  oid: string
  size: number
  paths: Set<TreePath>
  /** The checkpoints that need it, oldest first. */
  holders: CheckpointRow[]
}

/** Returns the paths that lost a version. */
export function dropLargeFiles({ store, repository }: Hyperion, maxSize: number): string[] {
  if (store.size() <= maxSize) return []
  const versions = droppableVersions(store)
  if (versions.length === 0) return []
  // Replaying the log after a power cut may need these backups, so the log is emptied first.
  store.log.settle(repository.root)
  const dropped = new Set<string>()
  store.transaction(() => {
    for (const { oid, paths, holders } of versions) {
      if (store.size() <= maxSize) break
      store.contents.drop(oid)
      for (const { id } of holders) store.checkpoints.markDroppedFrom(id)
      for (const path of paths) dropped.add(pathText(path))
    }
  })
  store.shrink()
  return [...dropped]
}

/** In dropping order: largest file, then oldest version. What undoes the last turn goes last. */
function droppableVersions(store: Store): Version[] {
  const rows = store.checkpoints.active()
  const isProtected = (row: CheckpointRow): boolean =>
    row.origin === 'asked' ||
    row === rows.at(-1) ||
    (['redo', 'run'].includes(row.origin) && Date.parse(row.createdAt) > Date.now() - DAY_MS)
  const versions = largeVersions(store, rows, isProtected)

  const largest = new Map<TreePath, number>()
  for (const { paths, size } of versions)
    for (const path of paths) largest.set(path, Math.max(size, largest.get(path) ?? 0))
  const lastStart = rows.findLast(({ origin }) => origin === 'turn-start')
  const rank = ({ holders }: Version): number => Number(holders.some((row) => row === lastStart))
  const fileSize = ({ paths }: Version): number => largest.get([...paths][0]!)!
  const age = ({ holders }: Version): number => holders.at(-1)!.seq
  return versions
    .filter(({ holders }) => holders.length > 0 && !holders.some(isProtected))
    .sort((a, b) => rank(a) - rank(b) || fileSize(b) - fileSize(a) || age(a) - age(b))
}

function largeVersions(
  store: Store,
  rows: CheckpointRow[],
  isProtected: (row: CheckpointRow) => boolean,
): Version[] {
  const large = store.contents.large()
  const versions = new Map<string, Version>(
    large.map(({ oid, size }) => [oid, { oid, size, paths: new Set(), holders: [] }]),
  )
  const groups = new Map<string, Need[]>()
  for (const row of large.length > 0 ? rows : []) {
    const isWhole = unlessDamaged(() => {
      const snapshot = store.snapshotOf(row)
      for (const [key, list] of needsOf(snapshot)) {
        if (!groups.has(key))
          groups.set(
            key,
            list().filter(({ oid }) => versions.has(oid)),
          )
        for (const need of groups.get(key)!.filter((each) => isNeededBy(snapshot, each))) {
          versions.get(need.oid)?.paths.add(need.path)
          versions.get(need.oid)?.holders.push(row)
        }
      }
      return true
    })
    // What a damaged checkpoint needs is unknown, so all that is as old as it is stays.
    if (!isWhole && isProtected(row))
      for (const { oid, owner } of large) if (owner <= row.seq) versions.delete(oid)
  }
  return [...versions.values()]
}
