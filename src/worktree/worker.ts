// The entry point of a worker thread.
import { parentPort, workerData } from 'node:worker_threads'
import { readShare, type ReadWork } from './read-many.js'
import { statShare, type StatWork } from './stat-many.js'

const work = workerData as ReadWork | StatWork
parentPort?.postMessage(work.job === 'read' ? readShare(work) : statShare(work))
