// The bulk of a scan, on every core: which of the ledger's files are no longer as they were seen?
import { STAT_NUMBERS, statInto } from '../../system/stat-into.js'
import { childOf, onDisk, type TreePath } from '../../system/tree-path.js'
import type { StatCache } from './stat-cache.js'
import { type Seen, stillAsSeen } from '../files/read-entry.js'
import { forOwnPaths, onEveryCore, type Work } from './threads.js'

/** Its paths are directories. Handing a thread the path of each file would cost what it saves. */
export interface StatWork extends Work {
  job: 'stat'
  /** For each directory, its files' names between slashes, and the number of the first. */
  names: string[]
  firsts: number[]
  /** Shared. For each file its inode, size, mtime and ctime, or zeros. */
  found: Float64Array
}

/** Whether a file is proven to be as the ledger has it. */
export type Untouched = (seen: Seen) => boolean

// Below this, a scan is over before a thread is of any help.
const WORTH_THREADS = 20_000

/** Undefined for a small tree. It says nothing of directories, nor of how a file is reached. */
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
    covered.forEach((seen, name) => {
      if (!seen.oid) return
      files.push(seen)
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
  const isTouched = (seen: Seen, number: number): boolean => {
    const at = number * STAT_NUMBERS
    return !stillAsSeen(seen, {
      ino: found[at]!,
      size: found[at + 1]!,
      mtimeMs: found[at + 2]!,
      ctimeMs: found[at + 3]!,
    })
  }
  const touched = new Set(files.filter(isTouched))
  return (seen) => seen.oid !== '' && !touched.has(seen)
}

export function statShare(work: StatWork): void {
  const { root, names, firsts, found } = work
  forOwnPaths(work, (directory, position) => {
    let at = firsts[position]! * STAT_NUMBERS
    for (const name of names[position]!.split('/')) {
      try {
        statInto(onDisk(root, childOf(directory, name)), found, at)
      } catch {
        // The walk then looks for itself, and reports whatever matters.
      }
      at += STAT_NUMBERS
    }
  })
}
