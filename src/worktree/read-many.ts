// Hashes many files on every core. Threads take batches from one shared counter.
import { once } from 'node:events'
import { packageFile } from '../system/package.js'
import type { TreePath } from '../system/tree-path.js'
import { readEntry, type Seen, statPath } from './look.js'

export interface Work {
  root: string
  paths: TreePath[]
  clock: number
  nextBatch: Int32Array
}

type Share = [position: number, seen: Seen | undefined][]

const BATCH = 64
const MOST_THREADS = 8

export async function readMany(root: string, paths: TreePath[], clock: number): Promise<Share> {
  const [{ Worker }, os] = await Promise.all([import('node:worker_threads'), import('node:os')])
  const work: Work = { root, paths, clock, nextBatch: new Int32Array(new SharedArrayBuffer(4)) }
  const workers = Array.from(
    { length: Math.min(os.availableParallelism(), MOST_THREADS) - 1 },
    () =>
      new Worker(packageFile('dist', 'lib', 'hash-worker.cjs'), { workerData: work, execArgv: [] }),
  )
  try {
    const shares = await Promise.all([
      ...workers.map(async (worker) => (await once(worker, 'message'))[0] as Share),
      Promise.resolve(work).then(readShare),
    ])
    return shares.flat()
  } finally {
    for (const worker of workers) void worker.terminate()
  }
}

export function readShare({ root, paths, clock, nextBatch }: Work): Share {
  const share: Share = []
  for (let start; (start = Atomics.add(nextBatch, 0, BATCH)) < paths.length;) {
    for (const [offset, path] of paths.slice(start, start + BATCH).entries()) {
      share.push([start + offset, readEntry(root, path, statPath(root, path), { clock })])
    }
  }
  return share
}
