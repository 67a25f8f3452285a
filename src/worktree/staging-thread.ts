// A thread that stages Git's blobs while the main one checks the plan and syncs the intent. It only
// saves time: whatever it leaves undone, for any reason, the main thread then does or reports.
import type { Worker } from 'node:worker_threads'
import type { BlobJob } from './staged-file.js'
import { startWorker } from './threads.js'

let state: 'unwanted' | 'wanted' | 'unavailable' | Worker = 'unwanted'
/** Holding the job keeps its reader open. */
let underWay: { job: BlobJob; end(written: number): void } | undefined

/** Undefined if the thread cannot start on it at once. Otherwise, as `writeBlobs`. */
export function writeBlobsAside(job: BlobJob): Promise<number> | undefined {
  if (typeof state === 'object') return underWay ? undefined : ask(state, job)
  // Only a process that asks twice is likely to ask again.
  if (state === 'wanted') start(job).catch(() => {})
  else if (state === 'unwanted') state = 'wanted'
  return undefined
}

async function start(job: BlobJob): Promise<void> {
  state = 'unavailable'
  const worker = await startWorker()
  worker.on('message', (written: number) => {
    worker.unref()
    end(written)
  })
  // An error is followed by the exit.
  worker.on('error', () => {})
  worker.on('exit', () => {
    state = 'unavailable'
    end(0)
  })
  state = worker
  // An empty job has it load its libraries before anyone waits for that.
  await ask(worker, { ...job, files: [] })
}

function ask(worker: Worker, job: BlobJob): Promise<number> {
  worker.postMessage(job)
  worker.ref()
  return new Promise((end) => (underWay = { job, end }))
}

function end(written: number): void {
  underWay?.end(written)
  underWay = undefined
}
