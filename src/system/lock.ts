// Locks are `flock`s: the kernel frees them when the holder dies, so none is ever stale. Waiting
// polls instead of blocking, since two holders may live in one process.
import { closeSync, constants, openSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode } from './errors.js'
import { systemCall } from './libc.js'

const flock = systemCall('int flock(int fd, int operation)')
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4
const LONGEST_PAUSE_MS = 10

export interface Lock {
  release(): void
}

/** Takes the lock, or returns undefined if someone holds it. A final `/` names a directory. */
export function tryLock(file: string): Lock | undefined {
  const fd = openSync(
    file,
    constants.O_RDONLY | (file.endsWith('/') ? 0 : constants.O_CREAT),
    0o600,
  )
  try {
    flock(fd, EXCLUSIVE_WITHOUT_WAITING)
  } catch (error) {
    closeSync(fd)
    if (errorCode(error) === 'EAGAIN') return undefined
    throw error
  }
  return { release: () => closeSync(fd) }
}

export async function acquireLock(file: string): Promise<Lock> {
  for (let pause = 1; ; pause = Math.min(pause + 1, LONGEST_PAUSE_MS)) {
    const lock = tryLock(file)
    if (lock) return lock
    await sleep(pause)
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
