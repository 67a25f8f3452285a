// Goes through many paths on every core. Threads take batches from one shared counter.
import { once } from 'node:events'
import type { Worker } from 'node:worker_threads'
import { packageFile } from '../../system/package.js'
import type { TreePath } from '../../system/tree-path.js'

/** What each thread is given. `job` tells a worker which function to run on it. */
export interface Work {
  job: 'read' | 'stat'
  root: string
  paths: TreePath[]
  nextBatch: Int32Array
}

const BATCH = 64
const MOST_THREADS = 8

/** Runs `doShare` here, and the same in workers. Returns what each of them did. */
export async function onEveryCore<Job extends Work, Share>(
  job: Omit<Job, 'nextBatch'>,
  doShare: (work: Job) => Share,
): Promise<Share[]> {
  const cores = Math.min((await import('node:os')).availableParallelism(), MOST_THREADS)
  const fromStart = (): Job =>
    ({ ...job, nextBatch: new Int32Array(new SharedArrayBuffer(4)) }) as Job
  const work = fromStart()
  const workers: Worker[] = []
  try {
    while (workers.length < cores - 1) workers.push(await startWorker(work))
    return await Promise.all([
      ...workers.map(async (worker) => (await once(worker, 'message'))[0] as Share),
      Promise.resolve(work).then(doShare),
    ])
  } catch {
    // No thread starts once the current directory is deleted. A fault of the job's own comes again.
    return [doShare(fromStart())]
  } finally {
    for (const worker of workers) void worker.on('error', () => {}).terminate()
  }
}

async function startWorker(work: Work): Promise<Worker> {
  const threads = await import('node:worker_threads')
  const file = packageFile('dist', 'lib', 'worker.cjs')
  return new threads.Worker(file, { workerData: work, execArgv: [] })
}

/** Visits the paths that no other thread has taken. */
export function forOwnPaths(
  { paths, nextBatch }: Work,
  visit: (path: TreePath, position: number) => void,
): void {
  for (let start; (start = Atomics.add(nextBatch, 0, BATCH)) < paths.length;) {
    const end = Math.min(start + BATCH, paths.length)
    for (let position = start; position < end; position++) visit(paths[position]!, position)
  }
}
