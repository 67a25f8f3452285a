// The files that Hop's kernel locks are taken on.
import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { tryLock, withLock } from '../system/lock.js'
import { type Project, requireWriteAccess } from './project.js'

/**
 * The lock for one job, such as landing, or for one worktree or attempt. It has no `.lock` ending,
 * since people delete all such files under `.git` when Git reports a stale one.
 */
export function lockFile({ folder }: Pick<Project, 'folder'>, name: string): string {
  const file = join(folder, 'locks', name)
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
