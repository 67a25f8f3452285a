// The bulk of a scan, on every core: finds the files whose stat data still matches the stat cache.
import { STAT_NUMBERS, statInto } from '../../system/stat-into.js'
import { childOf, onDisk, type TreePath } from '../../system/tree-path.js'
import type { StatCache } from './stat-cache.js'
import { type Seen, stillAsSeen } from '../files/read-entry.js'
import { forEachClaimedPath, onEveryCore, type ThreadJob } from './threads.js'

/** Here `paths` are directories: copying each file's path to a thread would cost the time saved. */
export interface StatWork extends ThreadJob {
  job: 'stat'
  /** For each directory, its files' names joined by `/`, and its first file's row in `found`. */
  names: string[]
  firsts: number[]
  /** Memory that the threads share. For each file its inode, size, mtime and ctime, or zeros. */
  found: Float64Array
}

/** Whether a file is proven to be as the stat cache has it. */
export type Untouched = (entry: Seen) => boolean

// With fewer files than this, a scan is over before a thread is of any help.
const WORTH_THREADS = 20_000

/** Undefined for a small tree. The walk must still check directories, which may now be symlinks. */
export async function findUntouched(
  root: string,
  statCache: StatCache,
): Promise<Untouched | undefined> {
  if (process.platform !== 'linux' || statCache.size() < WORTH_THREADS) return undefined
  const files: Seen[] = []
  const [paths, names, firsts]: [TreePath[], string[], number[]] = [[], [], []]
  statCache.directories.forEach(({ covered }, directory) => {
    const first = files.length
    const own: string[] = []
    covered.forEach((entry, name) => {
      if (!entry.oid) return
      files.push(entry)
      own.push(name)
    })
    if (own.length === 0) return
    paths.push(directory)
    names.push(own.join('/'))
    firsts.push(first)
  })
  const bytes = files.length * STAT_NUMBERS * Float64Array.BYTES_PER_ELEMENT
  const found = new Float64Array(new SharedArrayBuffer(bytes))
  await onEveryCore<StatWork, void>({ job: 'stat', root, paths, names, firsts, found }, statShare)
  const hasChanged = (entry: Seen, number: number): boolean => {
    const at = number * STAT_NUMBERS
    return !stillAsSeen(entry, {
      ino: found[at]!,
      size: found[at + 1]!,
      mtimeMs: found[at + 2]!,
      ctimeMs: found[at + 3]!,
    })
  }
  const changed = new Set(files.filter(hasChanged))
  return (entry) => entry.oid !== '' && !changed.has(entry)
}

export function statShare(work: StatWork): void {
  const { root, names, firsts, found } = work
  forEachClaimedPath(work, (directory, position) => {
    let at = firsts[position]! * STAT_NUMBERS
    for (const name of names[position]!.split('/')) {
      try {
        statInto(onDisk(root, childOf(directory, name)), found, at)
      } catch {
        // The row stays zero, so the walk stats this file again and reports any error.
      }
      at += STAT_NUMBERS
    }
  })
}
