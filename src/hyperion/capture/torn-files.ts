// Finds the files whose saved bytes may never have been on disk all at once.
//
// SQLite recovers from its files as they were at any one moment, as it does after a crash. So a copy
// of a database is sound if, once all of its files have been read, none has changed since its read.
import type { TreePath } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/files/entry.js'
import {
  matchesStat,
  orUnreadable,
  readPath,
  type StatEntry,
  statPath,
} from '../../worktree/files/read-entry.js'
import { unlessUnreadable } from '../../worktree/files/unreadable.js'
import type { Hyperion } from '../context.js'
import { companionsOf, databasesAmong, mainFileOf } from '../databases.js'

/** Call after saving `paths`. `savedAt` gives a path's entry as it was read. */
export function findTornFiles(
  { repository: { root }, store: { format }, worktree }: Hyperion,
  paths: TreePath[],
  savedAt: (path: TreePath) => StatEntry | undefined,
): TreePath[] {
  const isStillAsSaved = (path: TreePath): boolean => {
    const [saved, stats] = [savedAt(path), statPath(root, path)]
    if (!hasContent(saved)) return !stats?.size
    if (!stats || !matchesStat({ ...saved, racy: false }, stats)) return false
    return (
      !saved.racy ||
      orUnreadable(root, path, () => readPath(root, path, { format }))?.oid === saved.oid
    )
  }
  const isSound = (database: TreePath): boolean => {
    const [wal, journal] = companionsOf(database)
    // A journal comes and goes within one transaction, so the main file is looked at after it.
    const files = mayGrow(savedAt(wal), savedAt(database)!) ? [journal] : [wal, journal]
    return unlessUnreadable(() => [...files, database].every(isStillAsSaved)) ?? false
  }
  const databases = databasesAmong(root, worktree().statCache, paths)
  return [
    ...databases.filter((path) => hasContent(savedAt(path)) && !isSound(path)),
    ...new Set(
      paths.filter((path) => savedAt(path)?.isTorn && !databases.includes(mainFileOf(path))),
    ),
  ].sort()
}

/** While the main file rests, commits only add to the write-ahead log, so any whole read of it will do. */
function mayGrow(wal: StatEntry | undefined, main: StatEntry): boolean {
  return hasContent(wal) && !wal.isTorn && !main.racy && main.ctimeMs < wal.ctimeMs
}
