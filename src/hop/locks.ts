// The files that Hop's kernel locks are taken on.
import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { tryLock, withLock } from '../system/lock.js'
import { type Project, requireWriteAccess } from './project.js'

/** A lock for one job of the whole project, such as landing. */
export function lockFile({ folder }: Project, name: string): string {
  return join(folder, `${name}.lock`)
}

/** A lock file for one tree or attempt. It is deleted once its subject is gone. */
export function lockFileOf({ folder }: Project, name: string): string {
  const file = join(folder, 'locks', `${name}.lock`)
  // Not recursive, so that it cannot bring back a project that has been deleted.
  if (!existsSync(dirname(file))) {
    try {
      mkdirSync(dirname(file))
    } catch (error) {
      if (!existsSync(dirname(file))) throw error
    }
  }
  return file
}

/** Held briefly: never during a check, a hook or a push. Not re-entrant. */
export function withAcceptanceLock<T>(project: Project, action: () => Promise<T>): Promise<T> {
  requireWriteAccess(project.repository)
  return withLock(lockFile(project, 'accept'), action)
}

export function isLocked(file: string): boolean {
  const lock = tryLock(file)
  lock?.release()
  return !lock
}
