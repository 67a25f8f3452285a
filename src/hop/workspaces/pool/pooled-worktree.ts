// Where Hop's own worktrees are, and who holds them. Each keeps its path when reused, as watchers
// and stat caches are tied to it. It is held by an attempt (`attemptId`), or by the process that
// has its lock, or is free.
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { entryAt } from '../../../git/objects/trees.js'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { entryOf } from '../../../git/worktrees.js'
import type { Lock } from '../../../system/lock.js'
import type { TreePath } from '../../../system/tree-path.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { tryHopLock } from '../../locks.js'
import type { Project } from '../../project.js'
import type { PooledWorktree } from '../../store/worktrees.js'
import { folderOfHome } from './home-folder.js'

export const FOLDERS = {
  workspace: 'workspaces',
  check: 'checks',
  integration: 'integration',
} as const

/** A pooled worktree that has been found in working order. */
export interface OpenWorktree extends Worktree {
  row: PooledWorktree
}

export function pathOf(
  project: Project,
  row: Pick<PooledWorktree, 'home' | 'kind' | 'name'>,
): string {
  return join(folderOfHome(project, row.home), FOLDERS[row.kind], row.name)
}

export function privateFolderOf(project: Project, { home, name }: PooledWorktree): string {
  return join(folderOfHome(project, home), 'private', name)
}

export function gitDirOf({ repository }: Project, { name }: PooledWorktree): string {
  return entryOf(repository, name)
}

/** Locks a worktree unless an attempt or a process holds it, and reads its row again. */
export function tryHold(project: Project, row: PooledWorktree): Lock | undefined {
  const lock = tryHopLock(project, row.name)
  const now = lock && project.worktrees.find(row.name)
  if (now && !now.attemptId) {
    Object.assign(row, now)
    return lock
  }
  lock?.release()
  return undefined
}

/** Undefined if the worktree is missing, or no longer belongs to this repository. */
export function openWorktree(project: Project, row: PooledWorktree): OpenWorktree | undefined {
  const { repository, statusReader } = project
  const location = repositoryAt(pathOf(project, row))
  if (location?.gitDir !== gitDirOf(project, row)) return undefined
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
  const row = project.worktrees.ofAttempt(attemptId)
  return row ? pathOf(project, row) : null
}

/** The paths that the worktree does not track. It may track one that the root ignores. */
export async function untracked(
  { repository, row }: OpenWorktree,
  paths: readonly TreePath[],
): Promise<TreePath[]> {
  const entries = await Promise.all(paths.map((path) => entryAt(repository, row.tree!, path)))
  return paths.filter((_path, index) => !entries[index])
}
