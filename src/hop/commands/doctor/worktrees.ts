// Hop's worktrees: those that hop.db lists, and those that it does not.
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { hasPrivateGitDir } from '../../../git/private-git-dir.js'
import { pathsIn } from '../../../system/folder.js'
import { worktreeOf } from '../../attempts/workspace.js'
import type { Project } from '../../project.js'
import { isUnfinished } from '../../store/attempts.js'
import type { PooledWorktree } from '../../store/worktrees.js'
import { folderOfHome, homeFor } from '../../workspaces/pool/home-folder.js'
import { findUnlinked, relink } from '../../workspaces/pool/ownership.js'
import {
  FOLDERS,
  gitDirOf,
  openWorktree,
  pathOf,
  tryHold,
} from '../../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../../workspaces/pool/retire.js'
import { note, problem, type Repairable } from './finding.js'

export function examineWorktrees(project: Project): Repairable[] {
  // A worktree's row is written before its folder, so listing folders first misses no row.
  const folders = [...new Set([null, homeFor(project, 'check')])]
    .flatMap((home) =>
      Object.values(FOLDERS).map((name) => join(folderOfHome(project, home), name)),
    )
    .flatMap(pathsIn)
  const rows = project.worktrees.all()
  const known = new Set(rows.map((row) => pathOf(project, row)))
  const next = "save what you need of it, delete it, and run 'git worktree prune'"
  const unknown = folders
    // The links lead to path dependencies.
    .filter(
      (path) => !known.has(path) && !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(),
    )
    .map((path) => note('tree_unknown', `hop.db does not know '${path}'`, next))
  return [...rows.flatMap((row) => examineWorktree(project, row) ?? []), ...unknown]
}

function examineWorktree(project: Project, row: PooledWorktree): Repairable | undefined {
  const path = pathOf(project, row)
  // While commit hooks run, a worktree is linked to a private Git directory on purpose.
  const unlinked = !hasPrivateGitDir(gitDirOf(project, row)) && findUnlinked(project, row)
  if (unlinked) {
    const message = `'${path}' has lost its link with Git, as when a repository is moved or copied`
    return problem('tree_unlinked', message, () => relink(project, row, unlinked.home))
  }
  if (!row.attemptId) {
    const lock = tryHold(project, row)
    const isLeftover = lock && !(row.tree && openWorktree(project, row))
    lock?.release()
    if (!isLeftover) return undefined
    const message = `the unused tree '${path}' is incomplete`
    return note('tree_leftover', message, () => retireIfFree(project, row))
  }
  const attempt = project.attempts.get(row.attemptId)
  if (!worktreeOf(project, attempt)) {
    const message = `the workspace '${path}' of '${attempt.name}' is missing or broken`
    if (!isUnfinished(attempt)) return note('workspace_broken', message, "run 'git hop gc --all'")
    const next = `run 'git hop restore ${attempt.headId}', which makes a new one from its last state`
    return problem('workspace_broken', message, next)
  }
  if (!attempt.movingFrom) return undefined
  const message = `a restore or refresh of '${path}' is under way, or was interrupted`
  const next = `run 'git hop checkpoint ${attempt.id}', which finishes it`
  return note('workspace_interrupted', message, next)
}
