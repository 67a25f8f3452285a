// Each unfinished attempt and each running check has ten ports of its own, so that their servers do
// not collide, and so that a check never talks to a workspace's dev server.
import { existsSync } from 'node:fs'
import { CommandError } from '../../system/errors.js'
import type { Lock } from '../../system/lock.js'
import { isPortInUse } from '../../system/port-in-use.js'
import { isLocked, lockFile, tryHopLock } from '../locks.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'

const PORTS_EACH = 10
const LAST_PORT = 65_535

/** The first of ten unused ports. Call it in the transaction that inserts the attempt. */
export function freePort(project: Project): number {
  // The lowest ten are left to checks that belong to no attempt.
  for (const port of unassignedPorts(project, PORTS_EACH)) {
    const isLent =
      existsSync(lockFile(project, lockName(port))) && isLocked(project, lockName(port))
    if (!isLent && areUnused(port)) return port
  }
  throw noPorts()
}

/** Lends a check ten ports, until the lock is released: its attempt's, unless one is in use. */
export function borrowPorts(project: Project, attempt?: Attempt): { port: number; lock: Lock } {
  for (const port of [...(attempt ? [attempt.port] : []), ...unassignedPorts(project, 0)]) {
    const lock = tryHopLock(project, lockName(port))
    if (lock && areUnused(port)) return { port, lock }
    lock?.release()
  }
  throw noPorts()
}

/** The first port of each ten that no unfinished attempt has, from `offset` above `hop.portBase`. */
function* unassignedPorts(project: Project, offset: number): Generator<number> {
  const assigned = project.attempts.unfinished().map(({ port }) => port)
  const first = project.config.number('hop.portBase', 20_000) + offset
  for (let port = first; port + PORTS_EACH - 1 <= LAST_PORT; port += PORTS_EACH) {
    if (assigned.every((other) => Math.abs(other - port) >= PORTS_EACH)) yield port
  }
}

function areUnused(first: number): boolean {
  return !Array.from({ length: PORTS_EACH }, (_, n) => first + n).some(isPortInUse)
}

function lockName(port: number): string {
  return `port-${port}`
}

function noPorts(): CommandError {
  return new CommandError('no_ports', "there are no free ports left above 'hop.portBase'", {
    next: "finish some attempts with 'git hop cancel', or lower 'hop.portBase'",
  })
}
