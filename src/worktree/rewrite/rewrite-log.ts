// Tells our own writes from an agent's. While a tool call is under way in a worktree, each rewrite
// there, be it a rollback or a landing, adds its steps to a log. At other times there is no log.
import { closeSync, constants, fstatSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs'
import type { Location } from '../../git/repository/discovery.js'
import { withOpen } from '../../system/durable.js'
import { statStamp } from '../../system/read-file.js'
import { bareChange, type Change } from '../files/entry.js'

export interface LoggedRewrite {
  /** In milliseconds since the epoch. */
  at: number
  changes: Change[]
}

/** The steps are logged before and after `apply`, since a call may end or begin while it runs. */
export function withRewriteLogged<T>(location: Location, steps: Change[], apply: () => T): T {
  append(location, steps)
  try {
    return apply()
  } finally {
    append(location, steps)
  }
}

/** Starts the log if need be. Returns the offset from which later rewrites can be read. */
export function startRewriteLog(location: Location): number {
  return withOpen(logFile(location), 'a', (fd) => fstatSync(fd).size)
}

export function stopRewriteLog(location: Location): void {
  rmSync(logFile(location), { force: true })
}

export function readRewriteLog(location: Location, offset: number): LoggedRewrite[] {
  if (!statStamp(logFile(location))) return []
  const text = withOpen(logFile(location), 'r', (fd) => {
    const bytes = Buffer.alloc(Math.max(0, fstatSync(fd).size - offset))
    return bytes.toString('utf8', 0, readSync(fd, bytes, 0, bytes.length, offset))
  })
  return text.split('\n').flatMap((line) => {
    try {
      return line ? (JSON.parse(line) as LoggedRewrite) : []
    } catch {
      // A kill or a full disk cut this line short.
      return []
    }
  })
}

function append(location: Location, steps: Change[]): void {
  if (steps.length === 0 || !statStamp(logFile(location))) return
  const changes = steps.map(bareChange)
  try {
    const fd = openSync(logFile(location), constants.O_WRONLY | constants.O_APPEND)
    try {
      writeFileSync(fd, `\n${JSON.stringify({ at: Date.now(), changes })}`)
    } finally {
      closeSync(fd)
    }
  } catch {
    // The rewrite matters more than its entry, without which the open call owns these changes.
  }
}

function logFile({ gitDir }: Location): string {
  return `${gitDir}/hyperion/rewrites`
}
