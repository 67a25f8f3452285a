// The files that Hop's kernel locks are taken on.
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Lock, tryLock, withLock } from '../system/lock.js'
import { type Project, requireWriteAccess } from './project.js'

type Records = Pick<Project, 'folder'>

/**
 * The lock for one job, such as landing, or for one worktree or attempt. It has no `.lock` ending,
 * since people delete all such files under `.git` when Git reports a stale one.
 */
export function lockFile({ folder }: Records, name: string): string {
  const locks = join(folder, 'locks')
  try {
    // Not recursive, so that it cannot bring back a project that has been deleted.
    if (!existsSync(locks)) mkdirSync(locks)
  } catch (error) {
    if (!existsSync(locks)) throw error
  }
  return join(locks, name)
}

export function withHopLock<T>(
  project: Records,
  name: string,
  action: () => Promise<T> | T,
): Promise<T> {
  return withLock(lockFile(project, name), action)
}

/** Guards the accepted heads and the root. Not re-entrant, nor held for a check, hook or push. */
export function withAcceptanceLock<T>(project: Project, action: () => Promise<T>): Promise<T> {
  requireWriteAccess(project.repository)
  return withHopLock(project, 'accept', action)
}

export function tryHopLock(project: Records, name: string): Lock | undefined {
  return tryLock(lockFile(project, name))
}

export function isLocked(project: Records, name: string): boolean {
  const lock = tryHopLock(project, name)
  lock?.release()
  return !lock
}
