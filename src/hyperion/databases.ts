// An SQLite database is several files, which make sense only together and as of one moment.
import { constants, readSync } from 'node:fs'
import { withOpen } from '../system/durable.js'
import { ifVisible } from '../system/process-state.js'
import { onDisk, type TreePath } from '../system/tree-path.js'
import type { Entry } from '../worktree/files/entry.js'
import { statPath } from '../worktree/files/read-entry.js'
import type { StatCache } from '../worktree/status/stat-cache.js'

const HEADER = Buffer.from('SQLite format 3\0')
const SMALLEST_PAGE = 512
const COMPANION_SUFFIX = /(?<=[^/])-(wal|journal|shm)$/

/** The databases on disk that any of `paths` belongs to, each by its main file. */
export function databasesAmong(
  root: string,
  statCache: StatCache,
  paths: Iterable<TreePath>,
): TreePath[] {
  const candidates = new Set<TreePath>()
  for (const path of paths)
    if (mayBeOfDatabase(path, statCache.get(path))) candidates.add(mainFileOf(path))
  return [...candidates].filter((path) => ifVisible(() => hasHeader(root, path)))
}

/** A first test, by name and size alone. */
export function mayBeOfDatabase(path: TreePath, entry: Entry | undefined): boolean {
  return COMPANION_SUFFIX.test(path) || (Boolean(entry?.size) && entry!.size % SMALLEST_PAGE === 0)
}

/** The main file of the database that `path` belongs to, if it belongs to one. */
export function mainFileOf(path: TreePath): TreePath {
  return path.replace(COMPANION_SUFFIX, '') as TreePath
}

/** The other files that may hold a database's data. Its `-shm` is only an index. */
export function companionsOf(database: TreePath): [wal: TreePath, journal: TreePath] {
  return [`${database}-wal` as TreePath, `${database}-journal` as TreePath]
}

function hasHeader(root: string, path: TreePath): boolean {
  if (!statPath(root, path)?.isFile()) return false
  const start = Buffer.alloc(HEADER.length)
  withOpen(onDisk(root, path), constants.O_RDONLY | constants.O_NONBLOCK, (fd) =>
    readSync(fd, start),
  )
  return start.equals(HEADER)
}
