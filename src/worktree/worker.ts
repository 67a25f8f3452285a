// The entry point of a worker thread, which does its share of a scan.

import { parentPort, workerData } from 'node:worker_threads'
import { readClaimedPaths, type ReadJob, statClaimedPaths, type StatJob } from './status/threads.js'

const work = workerData as ReadJob | StatJob
parentPort!.postMessage(work.job === 'read' ? readClaimedPaths(work) : statClaimedPaths(work))
