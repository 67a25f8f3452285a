// Which clone a worktree belongs to. A copy of a clone lists the original's worktrees in its hop.db,
// and must never touch them. A moved clone takes its own back only through `doctor --repair`.
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { entryOf, isLinked, relinkWorktree } from '../../../git/worktrees.js'
import { writeDurably } from '../../../system/durable.js'
import { pathsIn } from '../../../system/folder.js'
import { readText } from '../../../system/read-file.js'
import { ownerFile, type Project, ROOT_POINTER } from '../../project.js'
import type { PooledWorktree } from '../../store/worktrees.js'
import { folderOfHome } from './home-folder.js'
import { gitDirOf, pathOf, privateFolderOf } from './pooled-worktree.js'

export function belongsToAnotherClone(project: Project, row: PooledWorktree): boolean {
  if (!row.home) return false
  const linked = repositoryAt(pathOf(project, row))
  if (linked?.gitDir.endsWith(`worktrees/${row.name}`))
    return linked.commonDir !== project.repository.commonDir
  const owner = readText(ownerFile(row.home, row.name))
  return !!owner && owner !== project.repository.root
}

/** Writes into a worktree's Git folder, and beside the worktree, that this root owns it. */
export function claim(project: Project, row: PooledWorktree): void {
  const { root } = project.repository
  mkdirSync(privateFolderOf(project, row), { recursive: true })
  writeDurably(ownerFile(folderOfHome(project, row.home), row.name), root, { sync: false })
  writeDurably(join(gitDirOf(project, row), ROOT_POINTER), `${root}\n`, { sync: false })
}

/**
 * Finds the home of a worktree that has lost its link with Git, and that no other clone uses. The
 * worktree may have stayed behind when the root was moved, or have been moved or copied along.
 */
export function findUnlinked(
  project: Project,
  row: PooledWorktree,
): { home: string | null } | undefined {
  const { repository } = project
  const { name } = row
  if (!row.tree || isLinked(repository, name, pathOf(project, row))) return undefined
  if (!existsSync(join(gitDirOf(project, row), 'index'))) return undefined
  const homes = row.home
    ? [row.home, join(dirname(repository.root), basename(row.home)), `${repository.root}.hop`]
    : [null]
  const home = homes.find((each) => {
    const path = pathOf(project, { ...row, home: each })
    if (!each || !existsSync(path)) return existsSync(path)
    const linked = repositoryAt(path)
    if (linked) return linked.commonDir === repository.commonDir || !isLinked(linked, name, path)
    const owner = repositoryAt(readText(ownerFile(each, name)) ?? repository.root)
    return !owner || owner.commonDir === repository.commonDir || !existsSync(entryOf(owner, name))
  })
  return home === undefined ? undefined : { home }
}

/** Makes Git, the worktree and hop.db agree that it lies in `home`. */
export function relink(project: Project, row: PooledWorktree, home: string | null): void {
  const path = pathOf(project, { ...row, home })
  // If a kill left a draft of the `.git` file, it would pass for the agent's work.
  for (const file of pathsIn(path)) if (/\/\.git\.\d+\.hop-tmp$/.test(file)) rmSync(file)
  relinkWorktree(project.repository, row.name, path)
  claim(project, { ...row, home })
  if (home !== row.home) project.worktrees.setHome(row, home)
}
