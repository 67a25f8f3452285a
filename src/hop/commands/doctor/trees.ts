// Hop's worktrees: those that hop.db lists, and those that it does not.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { isLinked, relinkWorktree } from '../../../git/worktrees.js'
import { writeDurably } from '../../../system/durable.js'
import { unlessAbsent } from '../../../system/errors.js'
import { getAttempt, isUnfinished } from '../../store/attempts.js'
import { workingTreeOf } from '../../attempts/workspace.js'
import {
  FOLDERS,
  openTree,
  pathOf,
  type PooledTree,
  selectTrees,
  tryHold,
} from '../../workspaces/pool/pooled-tree.js'
import { retireIfFree } from '../../workspaces/pool/retire.js'
import { type Project, ROOT_POINTER } from '../../project.js'
import { note, problem, type Treatable } from './finding.js'

export function examineTrees(project: Project): Treatable[] {
  // A tree's row is written before its folder, so in this order one that is being made is known.
  const folders = Object.values(FOLDERS).flatMap((name) => {
    const folder = join(project.folder, name)
    return (unlessAbsent(() => readdirSync(folder)) ?? []).map((each) => join(folder, each))
  })
  const rows = selectTrees(project, 'ORDER BY used_at')
  const known = new Set(rows.map((row) => pathOf(project, row)))
  const strangers = folders
    .filter((path) => !known.has(path))
    .map((path) =>
      note(
        'tree_unknown',
        `hop.db does not know '${path}'`,
        "save what you need of it, delete it, and run 'git worktree prune'",
      ),
    )
  return [...rows.flatMap((row) => examineTree(project, row) ?? []), ...strangers]
}

function examineTree(project: Project, row: PooledTree): Treatable | undefined {
  const path = pathOf(project, row)
  if (row.tree && isAstray(project, row)) {
    const message = `'${path}' has lost its link with Git, as when a repository is moved or copied`
    return problem('tree_unlinked', message, () => relink(project, row))
  }
  if (!row.attemptId) {
    const lock = tryHold(project, row)
    const isLeftover = lock && !(row.tree && openTree(project, row))
    lock?.release()
    if (!isLeftover) return undefined
    return note('tree_leftover', `the unused tree '${path}' is incomplete`, () =>
      retireIfFree(project, row),
    )
  }
  const attempt = getAttempt(project, row.attemptId)
  if (!workingTreeOf(project, attempt)) {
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

/** Both halves are here, and do not name each other. */
function isAstray(project: Project, row: PooledTree): boolean {
  const { repository } = project
  const path = pathOf(project, row)
  const hasBothHalves = existsSync(path) && existsSync(join(gitDirOf(project, row), 'index'))
  if (!hasBothHalves || isLinked(repository, row.name, path)) return false
  // Outside `.hop`, a tree that still works is that of the repository which this is a copy of.
  return row.home === null || !repositoryAt(path)
}

function relink(project: Project, row: PooledTree): void {
  const { repository } = project
  writeDurably(join(gitDirOf(project, row), ROOT_POINTER), `${repository.root}\n`)
  relinkWorktree(repository, row.name, pathOf(project, row))
}

function gitDirOf({ repository }: Project, { name }: PooledTree): string {
  return join(repository.commonDir, 'worktrees', name)
}
