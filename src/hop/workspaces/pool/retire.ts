// Removing a tree from the pool.
import { existsSync, rmSync } from 'node:fs'
import { unregisterWorktree } from '../../../git/worktrees.js'
import { withLock } from '../../../system/lock.js'
import { removeAll } from '../../checkout/files/folders.js'
import { lockFile, lockFileOf } from '../../locks.js'
import type { Project } from '../../project.js'
import { sweep } from './move.js'
import {
  belongsToAnother,
  noteTree,
  openTree,
  pathOf,
  type PooledTree,
  privateFolderOf,
  tryHold,
} from './pooled-tree.js'
import { trashWhole } from './trash.js'

/** Removes a tree, unless an attempt or a process holds it. */
export async function retireIfFree(project: Project, row: PooledTree): Promise<boolean> {
  const lock = tryHold(project, row)
  if (lock) await retireTree(project, row).finally(lock.release)
  return lock !== undefined
}

/** Removes a free tree, whose lock the caller holds. What a workspace gained goes to the trash. */
export async function retireTree(project: Project, row: PooledTree): Promise<void> {
  const open = openTree(project, row)
  if (row.kind === 'workspace' && row.tree) {
    if (open) await sweep(project, open, row.tree, { scan: true })
    else trashWhole(project, row)
  }
  await deleteTree(project, row)
}

/** Deletes a tree, all of whose content is saved elsewhere. */
export async function deleteTree(project: Project, row: PooledTree): Promise<void> {
  if (!existsSync(project.folder)) return
  const path = pathOf(project, row)
  noteTree(project, row, { tree: null })
  await project.statusReader.forget(path)
  if (!belongsToAnother(project, row)) [path, privateFolderOf(project, row)].forEach(removeAll)
  await withLock(lockFile(project, 'worktrees'), () =>
    unregisterWorktree(project.repository, row.name),
  )
  project.database.run('DELETE FROM trees WHERE name = ?', row.name)
  rmSync(lockFileOf(project, row.name), { force: true })
}
