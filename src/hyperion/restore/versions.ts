// Restoring paths to versions from different moments, as the undoing of a turn's steps needs.
import { byPath, isWithin, type TreePath } from '../../system/tree-path.js'
import { type Change, type Entry, hasContent, sameEntry } from '../../worktree/files/entry.js'
import { Coverage } from '../../worktree/ignore/coverage.js'
import type { StatCache } from '../../worktree/status/stat-cache.js'
import { unlessDamaged } from '../store/damage.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Store } from '../store/store.js'

/** What each path is to become. Undefined is absence. */
export type Versions = ReadonlyMap<TreePath, Entry | undefined>

/** Extends `rules` to the files that were covered only when their versions were saved. */
export function coveringVersions(rules: Coverage, versions: Versions): Coverage {
  const uncovered = [...versions]
    .filter(([path, version]) => hasContent(version) && !rules.covers(path, false))
    .map(([path]) => path)
  if (uncovered.length === 0) return rules
  return new Coverage({ ...rules, forced: new Set([...rules.forced, ...uncovered]) })
}

/** Replaces those of `changes` that concern `versions` with the changes since each version. */
export function withVersions(
  changes: Change[],
  versions: Versions,
  statCache: StatCache,
): Change[] {
  if (versions.size === 0) return changes
  const sinceVersions = [...versions]
    .map(([path, before]) => ({ path, before, after: statCache.get(path) }))
    .filter(({ before, after }) => !sameEntry(before, after))
  return [...changes.filter(({ path }) => !versions.has(path)), ...sinceVersions].sort(byPath)
}

/**
 * No step can own what is in a directory that the turn made unreadable. Those paths go back to the
 * last checkpoint that could read them, which keeps what others had written there since `start`.
 */
export function withHiddenVersions(
  store: Store,
  start: Snapshot,
  versions: Versions,
  wereLocked: TreePath[],
): Versions {
  if (wereLocked.length === 0) return versions
  const hidden = wereLocked
    .filter((path) => versions.get(path)?.kind === 'directory')
    .flatMap((directory) => {
      const last = lastToRead(store, start, directory)
      return start.changesTo(last).filter(({ path }) => isWithin(path, directory))
    })
  return new Map([...hidden.map(({ path, after }) => [path, after] as const), ...versions])
}

function lastToRead(store: Store, start: Snapshot, directory: TreePath): Snapshot {
  for (const row of store.checkpoints.active().toReversed()) {
    if (row.id === start.id) break
    // A rollback unlocks a directory to save it, and so has what the turn hid there.
    const snapshot = row.origin === 'redo' ? undefined : unlessDamaged(() => store.snapshotOf(row))
    if (snapshot && unlessDamaged(() => snapshot.get(directory))?.kind === 'directory')
      return snapshot
  }
  return start
}
