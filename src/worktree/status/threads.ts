// Goes through many paths on every core. Threads take batches from one shared counter.
import { once } from 'node:events'
import type { Worker } from 'node:worker_threads'
import { packageFile } from '../../system/package.js'
import type { TreePath } from '../../system/tree-path.js'

/** What each thread is given. `job` tells a worker which function to run on it. */
export interface ThreadJob {
  job: 'read' | 'stat'
  root: string
  paths: TreePath[]
  nextBatch: Int32Array
}

const BATCH = 64
const MOST_THREADS = 8

/** Calls `run` in this thread while workers do the same job. Returns each thread's result. */
export async function onEveryCore<Job extends ThreadJob, Result>(
  job: Omit<Job, 'nextBatch'>,
  run: (work: Job) => Result,
): Promise<Result[]> {
  const cores = Math.min((await import('node:os')).availableParallelism(), MOST_THREADS)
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
export function forEachClaimedPath(
  { paths, nextBatch }: ThreadJob,
  visit: (path: TreePath, position: number) => void,
): void {
  for (let start; (start = Atomics.add(nextBatch, 0, BATCH)) < paths.length;) {
    const end = Math.min(start + BATCH, paths.length)
    for (let position = start; position < end; position++) visit(paths[position]!, position)
  }
}
