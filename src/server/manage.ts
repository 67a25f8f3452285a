// Finds and stops a repository's servers, without depending on their cooperation.
import { readdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ServerStatus } from '../cli/command.js'
import { tellUser } from '../system/command-scope.js'
import { tryLock } from '../system/lock.js'
import { hasEnded, ifVisible } from '../system/process-state.js'
import { findLockHolder } from '../system/open-files.js'
import { readText } from '../system/read-file.js'
import type { Address } from './address.js'
import { ask } from './connection.js'

const POLL_MS = 10

/** The status of this caller's own server, or else of another of the repository's. */
export async function serverStatus(address: Address): Promise<ServerStatus> {
  for (const stem of new Set([address.stem, ...stemsOf(address)])) {
    const reply = await ask({ ...address, stem }, { kind: 'status' })
    if (reply.outcome === 'answered') return reply.result as ServerStatus
    if (reply.outcome === 'silent') return findServer(stem)
  }
  return { running: false }
}

/** Ends every server of the repository, and returns the status that one of them had. */
export async function stopServers(address: Address): Promise<ServerStatus> {
  const stopped = await Promise.all(stemsOf(address).map(stopServer))
  return stopped.find(({ running }) => running) ?? { running: false }
}

/** Removes the files of killed servers. A sandbox's server has no successor to overwrite them. */
export function removeStaleFiles(address: Address): void {
  for (const stem of stemsOf(address)) {
    const lock = tryLock(`${stem}.pid`)
    if (lock) removeFiles(stem)
    lock?.release()
  }
}

function stemsOf({ prefix }: Address): string[] {
  return readdirSync(dirname(prefix))
    .map((name) => `${dirname(prefix)}/${name}`)
    .filter((file) => file.startsWith(prefix) && file.endsWith('.pid'))
    .map((file) => file.replace(/\.pid$/, ''))
}

function removeFiles(stem: string): void {
  for (const ending of ['sock', 'pid']) rmSync(`${stem}.${ending}`, { force: true })
}

async function stopServer(stem: string): Promise<ServerStatus> {
  const status = await findServer(stem)
  // A server that this process cannot see or signal leaves when it finds its files gone.
  removeFiles(stem)
  const { pid } = status
  if (!pid || (await endsWithin(1000, pid, 'SIGTERM', 'SIGCONT'))) return status
  tellUser(`waiting for the server, process ${pid}, to finish its commands`)
  if (!(await endsWithin(2000, pid))) await endsWithin(1000, pid, 'SIGKILL')
  return status
}

/** The server is the holder of the pid file's lock: the id in that file may have been reused. */
async function findServer(stem: string): Promise<ServerStatus> {
  const pid = await findLockHolder(`${stem}.pid`)
  const isProven = pid && (process.platform === 'linux' || pid === Number(readText(`${stem}.pid`)))
  return isProven ? { running: true, pid, socket: `${stem}.sock` } : { running: false }
}

async function endsWithin(ms: number, pid: number, ...signals: NodeJS.Signals[]): Promise<boolean> {
  for (const signal of signals) ifVisible(() => process.kill(pid, signal))
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(POLL_MS)) {
    if (hasEnded(pid)) return true
  }
  return false
}
