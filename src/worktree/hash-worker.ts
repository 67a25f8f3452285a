// The entry point of a hashing thread.
import { parentPort, workerData } from 'node:worker_threads'
import { readShare, type Work } from './read-many.js'

parentPort?.postMessage(readShare(workerData as Work))
