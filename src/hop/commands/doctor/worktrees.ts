// Hop's worktrees: those that hop.db lists, and those that it does not.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { repositoryAt } from '../../../git/repository/discovery.js'
import type { Repository } from '../../../git/repository/repository.js'
import { isLinked, relinkWorktree } from '../../../git/worktrees.js'
import { writeDurably } from '../../../system/durable.js'
import { unlessAbsent } from '../../../system/errors.js'
import { worktreeOf } from '../../attempts/workspace.js'
import { type Project, ROOT_POINTER } from '../../project.js'
import { getAttempt, isUnfinished } from '../../store/attempts.js'
import { allWorktrees, type PooledWorktree } from '../../store/worktrees.js'
import { FOLDERS, openWorktree, pathOf, tryHold } from '../../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../../workspaces/pool/retire.js'
import { note, problem, type Repairable } from './finding.js'

export function examineWorktrees(project: Project): Repairable[] {
  // A worktree's row is written before its folder, so listing folders first misses no row.
  const folders = Object.values(FOLDERS).flatMap((name) => {
    const folder = join(project.folder, name)
    return (unlessAbsent(() => readdirSync(folder)) ?? []).map((each) => join(folder, each))
  })
  const rows = allWorktrees(project)
  const known = new Set(rows.map((row) => pathOf(project, row)))
  const unknown = folders
    .filter((path) => !known.has(path))
    .map((path) =>
      note(
        'tree_unknown',
        `hop.db does not know '${path}'`,
        "save what you need of it, delete it, and run 'git worktree prune'",
      ),
    )
  return [...rows.flatMap((row) => examineWorktree(project, row) ?? []), ...unknown]
}

function examineWorktree(project: Project, row: PooledWorktree): Repairable | undefined {
  const path = pathOf(project, row)
  if (row.tree && hasLostItsLink(project, row)) {
    const message = `'${path}' has lost its link with Git, as when a repository is moved or copied`
    return problem('tree_unlinked', message, () => relink(project, row))
  }
  if (!row.attemptId) {
    const lock = tryHold(project, row)
    const isLeftover = lock && !(row.tree && openWorktree(project, row))
    lock?.release()
    if (!isLeftover) return undefined
    return note('tree_leftover', `the unused tree '${path}' is incomplete`, () =>
      retireIfFree(project, row),
    )
  }
  const attempt = getAttempt(project, row.attemptId)
  if (!worktreeOf(project, attempt)) {
    const message = `the workspace '${path}' of '${attempt.id}' is missing or broken`
    return isUnfinished(attempt)
      ? problem(
          'workspace_broken',
          message,
          `run 'git hop restore ${attempt.headId}', which makes a new one from its last state`,
        )
      : note('workspace_broken', message, "run 'git hop gc --all'")
  }
  if (!attempt.movingFrom) return undefined
  const message = `a restore or refresh of '${path}' is under way, or was interrupted`
  return note(
    'workspace_interrupted',
    message,
    `run 'git hop checkpoint ${attempt.id}', which finishes it`,
  )
}

/**
 * Whether the worktree and its entry in `.git/worktrees` both exist, but do not name each other.
 */
function hasLostItsLink(project: Project, row: PooledWorktree): boolean {
  const { repository } = project
  const path = pathOf(project, row)
  const hasBothHalves = existsSync(path) && existsSync(join(gitDirOf(repository, row), 'index'))
  if (!hasBothHalves || isLinked(repository, row.name, path)) return false
  // A worktree outside `.hop` that still works belongs to the clone that this one was copied from.
  return row.home === null || !repositoryAt(path)
}

function relink(project: Project, row: PooledWorktree): void {
  const { repository } = project
  writeDurably(join(gitDirOf(repository, row), ROOT_POINTER), `${repository.root}\n`)
  relinkWorktree(repository, row.name, pathOf(project, row))
}

function gitDirOf(repository: Repository, { name }: PooledWorktree): string {
  return join(repository.commonDir, 'worktrees', name)
}
