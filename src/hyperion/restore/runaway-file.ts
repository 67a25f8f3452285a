// A file that has filled the disk leaves no room to save it, or anything else. Nothing here uses
// the store, which cannot even be opened then.
import { readdirSync, statfsSync, unlinkSync } from 'node:fs'
import { RefusedError, UsageError } from '../../system/errors.js'
import { isOpenForWriting } from '../../system/open-for-writing.js'
import { ifVisible } from '../../system/process-state.js'
import { DAY_MS } from '../../system/time.js'
import { childOf, onDisk, parentOf, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import { realDirectories, statPath } from '../../worktree/files/read-entry.js'
import { isSafePath } from '../../worktree/files/safe-path.js'
import { describeWriters } from './writers.js'

export interface Runaway {
  path: TreePath
  size: number
  writtenAt: number
}

const SMALLEST_RUNAWAY = 2 ** 20

export function isDiskFull(directory: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(directory)
  // Some file systems have no limit, and report no blocks at all.
  return blocks > 0 && bavail * bsize < SMALLEST_RUNAWAY
}

/** Of the largest files that were written in the last day, ignored ones too, the last one written. */
export function findRunaway(root: string): Runaway | undefined {
  const recent: Runaway[] = []
  for (const directories = [ROOT]; directories.length > 0;) {
    const directory = directories.pop()!
    for (const name of ifVisible(() => readdirSync(onDisk(root, directory), 'latin1')) ?? []) {
      const path = childOf(directory, name)
      const stats = isSafePath(path) ? ifVisible(() => statPath(root, path)) : undefined
      if (stats?.isDirectory()) directories.push(path)
      if (!stats?.isFile() || stats.mtimeMs < Date.now() - DAY_MS) continue
      // A sparse file takes less room than its length.
      const size = Math.min(stats.size, 512 * stats.blocks)
      if (size >= SMALLEST_RUNAWAY) recent.push({ path, size, writtenAt: stats.mtimeMs })
    }
  }
  const largest = recent.reduce((most, { size }) => Math.max(most, size), 0)
  return recent
    .filter(({ size }) => size > largest / 2)
    .sort((a, b) => b.writtenAt - a.writtenAt)[0]
}

/** Deletes one regular file for good. */
export function deleteUnsaved(root: string, path: TreePath): void {
  const isReachable = isSafePath(path) && realDirectories(root)(parentOf(path))
  if (!isReachable || !statPath(root, path)?.isFile()) {
    throw new UsageError('usage', `'${pathText(path)}' is not a file in the working tree`, {
      next: 'name the one file that is to be deleted',
    })
  }
  if (isOpenForWriting(onDisk(root, path))) {
    throw new RefusedError('still_written', describeWriters(root, [path]), {
      next: 'stop that first, since a deleted file takes up room for as long as it is open',
      data: { paths: [pathText(path)] },
    })
  }
  unlinkSync(onDisk(root, path))
}
