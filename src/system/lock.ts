// Locks are `flock`s: the kernel frees them when the holder dies, so none is ever stale. Waiting
// polls instead of blocking, since two holders may live in one process.
import { closeSync, constants, openSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { currentScope, stopIfCancelled } from './command-scope.js'
import { errorCode, unlessAbsent } from './errors.js'
import { systemCall } from './libc.js'
import { findLockHolder } from './open-files.js'

const flock = systemCall('int flock(int fd, int operation)')
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4
const SHARED_WITHOUT_WAITING = 1 | 4
const MAX_PAUSE_MS = 10
const TELL_AFTER_MS = 1000

const held = new Set<number>()

export interface Lock {
  release(): void
}

/** Takes the lock, or returns undefined if someone holds it. */
export function tryLock(file: string): Lock | undefined {
  const fd = openLockFile(file)
  if (!lockOrClose(fd, EXCLUSIVE_WITHOUT_WAITING)) return undefined
  held.add(fd)
  return { release: () => void (held.delete(fd) && closeSync(fd)) }
}

/** Whether someone holds the lock. Two that ask at once do not take each other for a holder. */
export function isHeld(file: string): boolean {
  const fd = unlessAbsent(() => openSync(file, constants.O_RDONLY))
  if (fd === undefined) return false
  if (!lockOrClose(fd, SHARED_WITHOUT_WAITING)) return true
  closeSync(fd)
  return false
}

/** Waits until the lock is free or the command is cancelled. After a second, names the holder. */
export async function acquireLock(file: string): Promise<Lock> {
  const { tell, signal } = currentScope()
  let tellAt = performance.now() + TELL_AFTER_MS
  for (let pause = 1; ; pause = Math.min(pause + 1, MAX_PAUSE_MS)) {
    const lock = tryLock(file)
    if (lock) return lock
    if (tell && performance.now() > tellAt) {
      tellAt = Infinity
      const pid = await findLockHolder(file)
      tell(`waiting for the lock '${file}', held by ${pid ? `process ${pid}` : 'another process'}`)
    }
    await sleep(pause)
    if (signal?.aborted) stopIfCancelled()
  }
}

/** Not re-entrant: taking the same lock inside `action` waits for ever. */
export async function withLock<T>(file: string, action: () => Promise<T> | T): Promise<T> {
  const lock = await acquireLock(file)
  try {
    return await action()
  } finally {
    lock.release()
  }
}

export function holdsAnyLock(): boolean {
  return held.size > 0
}

function lockOrClose(fd: number, operation: number): boolean {
  try {
    flock(fd, operation)
    return true
  } catch (error) {
    closeSync(fd)
    if (errorCode(error) === 'EAGAIN') return false
    throw error
  }
}

/** NFS locks only a file that is open for writing. Without write access, it is opened to read. */
function openLockFile(file: string): number {
  try {
    return openSync(file, constants.O_RDWR | constants.O_CREAT, 0o600)
  } catch (error) {
    if (!['EACCES', 'EPERM', 'EROFS'].includes(errorCode(error)!)) throw error
    return openSync(file, constants.O_RDONLY | constants.O_CREAT, 0o600)
  }
}
