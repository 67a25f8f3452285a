// The entry point of a worker thread. One that starts with no work is the staging thread.
import { parentPort, workerData } from 'node:worker_threads'
import { readShare, type ReadWork } from './read-many.js'
import { type BlobJob, writeBlobs } from './staged-file.js'
import { statShare, type StatWork } from './stat-many.js'

const port = parentPort!
const work = workerData as ReadWork | StatWork | undefined
if (work) port.postMessage(work.job === 'read' ? readShare(work) : statShare(work))
else port.on('message', (job: BlobJob) => port.postMessage(writeBlobs(job)))
