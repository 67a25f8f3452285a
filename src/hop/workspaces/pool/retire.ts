// Removes worktrees from the pool.
import { existsSync, rmSync } from 'node:fs'
import { canChangeWorktree, unregisterWorktree } from '../../../git/worktrees.js'
import { removeAll } from '../../checkout/files/folders.js'
import { lockFile, withHopLock } from '../../locks.js'
import type { Project } from '../../project.js'
import type { PooledWorktree } from '../../store/worktrees.js'
import { removeStrays } from './move.js'
import { belongsToAnotherClone } from './ownership.js'
import { openWorktree, pathOf, privateFolderOf, tryHold } from './pooled-worktree.js'
import { trashWhole } from './trash.js'

/** Removes a worktree, unless an attempt or a process holds it, or a sandbox protects it. */
export async function retireIfFree(project: Project, row: PooledWorktree): Promise<boolean> {
  if (!canChangeWorktree(project.repository, row.name)) return false
  const lock = tryHold(project, row)
  if (lock) await retireWorktree(project, row).finally(lock.release)
  return lock !== undefined
}

/** Removes a free worktree under the caller's lock. A workspace's stray files go to the trash. */
export async function retireWorktree(project: Project, row: PooledWorktree): Promise<void> {
  const open = openWorktree(project, row)
  if (row.kind === 'workspace' && row.tree) {
    if (open) await removeStrays(project, open, row.tree, { scan: true })
    else trashWhole(project, row)
  }
  await deleteWorktree(project, row)
}

/** Deletes a worktree, all of whose content is saved elsewhere. */
export async function deleteWorktree(project: Project, row: PooledWorktree): Promise<void> {
  // The repository itself may have been deleted while the background upkeep ran.
  if (!existsSync(project.folder)) return
  const path = pathOf(project, row)
  // If a kill leaves the worktree half deleted, a row with no tree keeps it from being reused.
  project.worktrees.updateUnsynced(row, { tree: null })
  await project.statusReader.forget(path)
  if (!belongsToAnotherClone(project, row)) [path, privateFolderOf(project, row)].forEach(removeAll)
  await withHopLock(project, 'worktrees', () => unregisterWorktree(project.repository, row.name))
  project.worktrees.delete(row)
  rmSync(lockFile(project, row.name), { force: true })
}
