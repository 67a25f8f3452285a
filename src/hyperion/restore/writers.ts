// Which of the files to be restored some process is still writing.
import { setTimeout as sleep } from 'node:timers/promises'
import { findWriters } from '../../system/open-files.js'
import { isOpenForWriting } from '../../system/open-for-writing.js'
import { procFile } from '../../system/process-state.js'
import { onDisk, pathText, type TreePath } from '../../system/tree-path.js'
import { listed, quoteList } from '../../system/wording.js'
import type { Change } from '../../worktree/files/entry.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { unlessUnreadable } from '../../worktree/files/unreadable.js'
import type { StatCache } from '../../worktree/status/stat-cache.js'

const MOST_FILES_ASKED = 200
/** A file that has not changed for this long is taken to be at rest. */
const QUIET_MS = 100

/** Those of `paths` that are open for writing. Only the most recently written are asked about. */
export function heldOpen(root: string, statCache: StatCache, paths: TreePath[]): TreePath[] {
  return paths
    .map((path) => ({ path, entry: statCache.get(path) }))
    .filter(({ entry }) => entry?.kind === 'file' || entry?.kind === 'oversize')
    .sort((a, b) => b.entry!.mtimeMs - a.entry!.mtimeMs)
    .slice(0, MOST_FILES_ASKED)
    .map(({ path }) => path)
    .filter((path) => isOpenForWriting(onDisk(root, path)))
    .sort()
}

/** Those of `paths` that are open for writing, or that change again within a moment. */
export async function stillWritten(
  root: string,
  statCache: StatCache,
  paths: TreePath[],
): Promise<TreePath[]> {
  const changedAt = (path: TreePath): number => {
    const stats = unlessUnreadable(() => statPath(root, path))
    return stats?.isFile() ? stats.ctimeMs : 0
  }
  const times = paths.map(changedAt)
  const newest = times.reduce((a, b) => Math.max(a, b), 0)
  const wait = Math.min(QUIET_MS, newest + QUIET_MS - Date.now())
  if (wait > 0) await sleep(wait)
  const changed = paths.filter((path, at) => changedAt(path) !== times[at])
  return [...changed, ...heldOpen(root, statCache, paths)]
}

export interface Writers {
  paths: TreePath[]
  /** Such as "process 12 (node) is still writing 'dev.log'". */
  description: string
}

/** Ask before the files are replaced. */
export function findStillWriting(
  root: string,
  statCache: StatCache,
  changes: Change[],
): Writers | undefined {
  const changed = changes.map(({ path }) => path)
  const paths = heldOpen(root, statCache, changed)
  return paths.length > 0 ? { paths, description: describeWriters(root, paths) } : undefined
}

export function describeWriters(root: string, paths: TreePath[]): string {
  const pids = findWriters(paths.map((path) => String(onDisk(root, path))))
  const names = pids.map((pid) => `process ${pid} (${procFile(pid, 'comm').trim()})`)
  const subject = `${listed(names) || 'a process'} ${names.length > 1 ? 'are' : 'is'}`
  return `${subject} still writing ${quoteList(paths.map(pathText))}`
}
