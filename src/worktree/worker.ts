// The entry point of a worker thread, which does its share of a scan.

import { parentPort, workerData } from 'node:worker_threads'
import { readShare, type ReadWork, statShare, type StatWork } from './status/threads.js'

const work = workerData as ReadWork | StatWork
parentPort!.postMessage(work.job === 'read' ? readShare(work) : statShare(work))
