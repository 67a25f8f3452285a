// Format 1 kept Hop's worktrees and their trash in the checkout's `.hop/`. This moves them out.
// One that is in use stays, so every command tries again until none is left.
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { tellUser } from '../../system/command-scope.js'
import { toCommandError } from '../../system/errors.js'
import { isInside, pathsIn } from '../../system/folder.js'
import { moveDurably } from '../../system/move.js'
import { findFolderUsers } from '../../system/open-files.js'
import { isReadOnly } from '../../system/read-only.js'
import { removeAll } from '../checkout/files/folders.js'
import { tryHopLock } from '../locks.js'
import { ownerFile, type Project } from '../project.js'
import type { PooledWorktree } from '../store/worktrees.js'
import { ensureHome, homeFor } from '../workspaces/pool/home-folder.js'
import { belongsToAnotherClone, relink } from '../workspaces/pool/ownership.js'
import {
  FOLDERS,
  gitDirOf,
  openWorktree,
  pathOf,
  privateFolderOf,
} from '../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../workspaces/pool/retire.js'
import { whyBusy } from '../workspaces/pool/take.js'
import { binsIn, trashWhole } from '../workspaces/pool/trash.js'

/** While this file is among the records, there may be worktrees to move. */
export const WORKTREES_TO_MOVE = 'worktrees-to-move'

/** A failure is only reported: the worktrees go on working where they are. */
export async function moveWorktrees(project: Project): Promise<void> {
  const flag = join(project.folder, WORKTREES_TO_MOVE)
  if (!existsSync(flag) || isReadOnly(project.folder)) return
  const lock = tryHopLock(project, 'migration')
  if (!lock) return
  try {
    const misplaced = (): PooledWorktree[] =>
      project.worktrees.all().filter(({ home, kind }) => !home && homeFor(project, kind))
    for (const row of misplaced()) await moveOut(project, row)
    moveTrash(project)
    if (misplaced().length > 0) return
    removeIfEmpty(join(project.repository.root, '.hop'))
    rmSync(flag, { force: true })
  } catch (error) {
    const { message } = toCommandError(error)
    tellUser(`cannot move Hop's worktrees out of the checkout yet: ${message}`)
  } finally {
    lock.release()
  }
}

async function moveOut(project: Project, row: PooledWorktree): Promise<void> {
  const from = pathOf(project, row)
  // A submodule's checkout finds its repository by a relative path, which a move would break.
  if (row.attemptId && existsSync(join(gitDirOf(project, row), 'modules'))) return
  if (isInside(project.caller.cwd, from) || whyBusy(project, row, await findFolderUsers())) return
  if (!row.attemptId) return void (await retireIfFree(project, row))

  const home = ensureHome(project, row.kind)!
  const to = pathOf(project, { ...row, home })
  if (isTakenByAnotherClone(project, row, home)) return

  const lock = (openWorktree(project, row) || existsSync(to)) && tryHopLock(project, row.attemptId)
  if (!lock) return
  try {
    if (project.worktrees.find(row.name)?.attemptId !== row.attemptId) return
    await project.statusReader.forget(from)
    mkdirSync(dirname(to), { recursive: true })
    if (!existsSync(to)) {
      moveDurably(from, to)
    } else if (trashWhole(project, row, { keepsCheckpoints: true })) {
      // A kill came during a move between mounts, and the old folder may have been edited since.
      tellUser(`an earlier move was cut short; what was left in '${from}' is in Hop's trash`)
    }
    removeAll(privateFolderOf(project, row))
    relink(project, row, home)
    tellUser(`moved the workspace of '${row.attemptId}' to '${to}'`)
  } finally {
    lock.release()
  }
}

/**
 * Whether the worktree's new place holds another clone's, as when this one is a restored backup. A
 * move that was cut short looks different: it claims the new place only once the old one is gone.
 */
function isTakenByAnotherClone(project: Project, row: PooledWorktree, home: string): boolean {
  const moved = { ...row, home }
  if (!existsSync(pathOf(project, moved))) return false
  const wasMovedBefore = existsSync(pathOf(project, row)) && existsSync(ownerFile(home, row.name))
  return wasMovedBefore || belongsToAnotherClone(project, moved)
}

function moveTrash(project: Project): void {
  const bins = binsIn(project, null)
  const home = bins.length > 0 && ensureHome(project, 'workspace')
  if (!home) return
  mkdirSync(join(home, 'trash'), { recursive: true })
  for (const bin of bins) {
    const to = join(home, 'trash', basename(bin))
    if (existsSync(to)) removeAll(bin)
    else moveDurably(bin, to)
  }
}

/** Removes `.hop/` unless it holds something that we do not know, such as a stray worktree. */
function removeIfEmpty(folder: string): void {
  const parts = [...Object.values(FOLDERS), 'trash']
  const isOurFile = (name: string): boolean => name.startsWith('.git') || name === 'private'
  const isEmpty = pathsIn(folder).every((path) =>
    parts.includes(basename(path)) ? pathsIn(path).length === 0 : isOurFile(basename(path)),
  )
  if (isEmpty) removeAll(folder)
}
