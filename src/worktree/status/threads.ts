// The bulk of a scan, on every core: hashing many files, and finding those whose stat data still
// matches the stat cache. Threads take batches of paths from one shared counter.
import { once } from 'node:events'
import type { Worker } from 'node:worker_threads'
import type { ObjectFormat } from '../../git/repository/object-format.js'
import { packageFile } from '../../system/package.js'
import { STAT_NUMBERS, statInto } from '../../system/statx.js'
import { childOf, onDisk, type TreePath } from '../../system/tree-path.js'
import {
  orUnreadable,
  readEntry,
  type StatEntry,
  statPath,
  matchesStat,
} from '../files/read-entry.js'
import type { StatCache } from './stat-cache.js'

/** What each thread is given. `job` tells a worker which function to run on it. */
interface ThreadJob {
  job: 'read' | 'stat'
  root: string
  paths: TreePath[]
  nextBatch: Int32Array
}

const BATCH = 64
const MAX_THREADS = 8

/** Calls `run` in this thread while workers do the same job. Returns each thread's result. */
async function onEveryCore<Job extends ThreadJob, Result>(
  job: Omit<Job, 'nextBatch'>,
  run: (work: Job) => Result,
): Promise<Result[]> {
  const cores = Math.min((await import('node:os')).availableParallelism(), MAX_THREADS)
  const fromStart = (): Job =>
    ({ ...job, nextBatch: new Int32Array(new SharedArrayBuffer(4)) }) as Job
  const work = fromStart()
  const workers: Worker[] = []
  try {
    while (workers.length < cores - 1) workers.push(await startWorker(work))
    return await Promise.all([
      ...workers.map(async (worker) => (await once(worker, 'message'))[0] as Result),
      Promise.resolve(work).then(run),
    ])
  } catch {
    // Workers cannot start in a deleted directory, so work alone. An error of the job's will recur.
    return [run(fromStart())]
  } finally {
    for (const worker of workers) void worker.on('error', () => {}).terminate()
  }
}

async function startWorker(work: ThreadJob): Promise<Worker> {
  const threads = await import('node:worker_threads')
  const file = packageFile('dist', 'lib', 'worker.cjs')
  return new threads.Worker(file, { workerData: work, execArgv: [] })
}

/** Visits the paths that no other thread has taken. */
function forEachClaimedPath(
  { paths, nextBatch }: ThreadJob,
  visit: (path: TreePath, position: number) => void,
): void {
  for (let start; (start = Atomics.add(nextBatch, 0, BATCH)) < paths.length;) {
    const end = Math.min(start + BATCH, paths.length)
    for (let position = start; position < end; position++) visit(paths[position]!, position)
  }
}

export interface ReadJob extends ThreadJob {
  job: 'read'
  options: { clock: number; format: ObjectFormat }
}

type Results = [position: number, entry: StatEntry | undefined][]

export async function readMany(
  root: string,
  paths: TreePath[],
  options: ReadJob['options'],
): Promise<Results> {
  return (
    await onEveryCore<ReadJob, Results>({ job: 'read', root, paths, options }, readClaimedPaths)
  ).flat()
}

export function readClaimedPaths(work: ReadJob): Results {
  const { root, options } = work
  const results: Results = []
  forEachClaimedPath(work, (path, position) => {
    const seen = orUnreadable(root, path, () =>
      readEntry(root, path, statPath(root, path), options),
    )
    results.push([position, seen])
  })
  return results
}

/** Here `paths` are directories: copying each file's path to a thread would cost the time saved. */
export interface StatJob extends ThreadJob {
  job: 'stat'
  /** For each directory, its files' names joined by `/`, and its first file's row in `found`. */
  names: string[]
  firsts: number[]
  /** Memory that the threads share. For each file its inode, size, mtime and ctime, or zeros. */
  found: Float64Array
}

/** Whether a file is proven to be as the stat cache has it. */
export type UnchangedTest = (entry: StatEntry) => boolean

// With fewer files than this, a scan is over before a thread is of any help.
const WORTH_THREADS = 20_000

/**
 * Undefined for a small worktree. The walk must still check directories, which may now be links.
 */
export async function findUnchanged(
  root: string,
  statCache: StatCache,
): Promise<UnchangedTest | undefined> {
  if (process.platform !== 'linux' || statCache.size() < WORTH_THREADS) return undefined
  const files: StatEntry[] = []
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
  await onEveryCore<StatJob, void>(
    { job: 'stat', root, paths, names, firsts, found },
    statClaimedPaths,
  )
  const hasChanged = (entry: StatEntry, number: number): boolean => {
    const at = number * STAT_NUMBERS
    return !matchesStat(entry, {
      ino: found[at]!,
      size: found[at + 1]!,
      mtimeMs: found[at + 2]!,
      ctimeMs: found[at + 3]!,
    })
  }
  const changed = new Set(files.filter(hasChanged))
  return (entry) => entry.oid !== '' && !changed.has(entry)
}

export function statClaimedPaths(work: StatJob): void {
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
