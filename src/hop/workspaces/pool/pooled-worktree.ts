// Where Hop's own worktrees are, and who holds them. Each keeps one path for life, since watchers
// and stat caches are tied to it. It is held by an attempt (`attemptId`), or by the process that
// has its lock, or is free.
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { digest } from '../../../system/digest.js'
import { UsageError } from '../../../system/errors.js'
import { type Lock, tryLock } from '../../../system/lock.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { lockFileOf } from '../../locks.js'
import type { Project } from '../../project.js'
import { findWorktree, type PooledWorktree, workspaceRow } from '../../store/worktrees.js'

export const FOLDERS = {
  workspace: 'workspaces',
  check: 'checks',
  integration: 'integration',
} as const

/** A pooled worktree that has been found in working order. */
export interface OpenWorktree extends Worktree {
  row: PooledWorktree
}

/** Where new trees go: a folder under `hop.workspaceRoot`, made if need be, or null for `.hop`. */
export function currentHome({ config, repository: { root } }: Project): string | null {
  const setting = config.path('hop.workspaceRoot')
  if (!setting) return null
  const home = resolve(root, setting, `${basename(root)}-${digest(root).slice(0, 8)}`)
  if (home.startsWith(`${root}/`)) {
    throw new UsageError(
      'bad_setting',
      "the setting 'hop.workspaceRoot' is inside the repository",
      {
        next: "name a folder outside it with 'git config hop.workspaceRoot PATH'",
      },
    )
  }
  mkdirSync(home, { recursive: true, mode: 0o700 })
  return realpathSync(home)
}

export function pathOf(
  project: Project,
  row: Pick<PooledWorktree, 'home' | 'kind' | 'name'>,
): string {
  return join(row.home ?? project.folder, FOLDERS[row.kind], row.name)
}

export function privateFolderOf(project: Project, { home, name }: PooledWorktree): string {
  return join(home ?? project.folder, 'private', name)
}

/** Locks a worktree unless an attempt or a process holds it, and reads its row again. */
export function tryHold(project: Project, row: PooledWorktree): Lock | undefined {
  const lock = tryLock(lockFileOf(project, row.name))
  const now = lock && findWorktree(project, row.name)
  if (now && !now.attemptId) {
    Object.assign(row, now)
    return lock
  }
  lock?.release()
  return undefined
}

/** A copy of a repository names the original's trees under `hop.workspaceRoot` as its own. */
export function belongsToAnother(project: Project, row: PooledWorktree): boolean {
  const location = row.home ? repositoryAt(pathOf(project, row)) : undefined
  if (!location?.gitDir.endsWith(`/worktrees/${row.name}`)) return false
  return location.commonDir !== project.repository.commonDir
}

/** Undefined if the worktree is missing, or no longer belongs to this repository. */
export function openWorktree(project: Project, row: PooledWorktree): OpenWorktree | undefined {
  const { repository, statusReader } = project
  const location = repositoryAt(pathOf(project, row))
  if (location?.gitDir !== join(repository.commonDir, 'worktrees', row.name)) return undefined
  const folder = privateFolderOf(project, row)
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true })
  const sharesConfig = ![location, repository].some(({ gitDir }) =>
    existsSync(join(gitDir, 'config.worktree')),
  )
  const config = sharesConfig ? project.config : undefined
  return { row, repository: { ...repository, ...location }, statusReader, folder, config }
}

/** Null once the attempt is parked, or has given its workspace back. */
export function workspacePath(project: Project, attemptId: string): string | null {
  const row = workspaceRow(project, attemptId)
  return row ? pathOf(project, row) : null
}
