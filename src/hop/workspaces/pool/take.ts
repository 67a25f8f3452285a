// Getting a tree from the pool.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { treeChanges } from '../../../git/objects/trees.js'
import { operationUnderWay } from '../../../git/repository/operation.js'
import {
  addWorktree,
  INHERITED,
  isWorktreeLocked,
  populateWorktree,
} from '../../../git/worktrees.js'
import { CallerNeeded } from '../../../system/errors.js'
import { newId } from '../../../system/ids.js'
import { acquireLock, type Lock, withLock } from '../../../system/lock.js'
import { findUsers } from '../../../system/processes.js'
import { readIfPresent } from '../../../system/stamp.js'
import { learnCheckout } from '../../checkout/files/new-checkout.js'
import { lockFile, lockFileOf } from '../../locks.js'
import { type Project, requireWriteAccess, ROOT_POINTER } from '../../project.js'
import { changesAttributes, type Position, resetTree } from './move.js'
import {
  currentHome,
  insertTree,
  noteTree,
  openTree,
  type OpenTree,
  pathOf,
  type PooledTree,
  selectTrees,
  type TreeKind,
  tryHold,
} from './pooled-tree.js'
import { deleteTree, retireTree } from './retire.js'
import { trashWhole } from './trash.js'
import { savedIndexTree, saveIndex } from './tree-index.js'

/** A tree that is ours until `lock` is released. */
export interface Taken {
  open: OpenTree
  lock: Lock
}

export type UserFinder = Awaited<ReturnType<typeof findUsers>>

/** A tree at `to`: a free one rewritten, or else a new one. */
export async function takeTree(project: Project, kind: TreeKind, to: Position): Promise<Taken> {
  requireWriteAccess(project.repository)
  let userOf: UserFinder | undefined
  for (const row of freeTrees(project, kind)) {
    const lock = tryHold(project, row)
    if (!lock) continue
    try {
      userOf ??= await findUsers()
      const open = whyBusy(project, row, userOf) ? undefined : await reuse(project, row, to)
      if (open) return { open, lock }
    } catch (error) {
      lock.release()
      throw error
    }
    lock.release()
  }
  return createTree(project, kind, to)
}

/** A workspace at the path that `name` had, which its agent remembers, unless that is taken. */
export function retakeWorkspace(
  project: Project,
  name: string | null,
  to: Position,
): Promise<Taken> {
  const kind = 'workspace'
  const isVacant =
    name !== null &&
    selectTrees(project, 'WHERE name = ?', name).length === 0 &&
    !existsSync(pathOf(project, { name, kind, home: currentHome(project) }))
  return isVacant ? createTree(project, kind, to, name) : takeTree(project, kind, to)
}

/** Those that no attempt holds, the most recently used first. */
export function freeTrees(project: Project, kind: TreeKind): PooledTree[] {
  const clauses = 'WHERE kind = ? AND home IS ? AND attempt_id IS NULL ORDER BY used_at DESC'
  return selectTrees(project, clauses, kind, currentHome(project))
}

export function whyBusy(project: Project, row: PooledTree, userOf: UserFinder): string | undefined {
  if (isWorktreeLocked(project.repository, row.name)) return "locked with 'git worktree lock'"
  const pid = userOf(pathOf(project, row))
  return pid === undefined ? undefined : `in use by process ${pid}`
}

export async function createTree(
  project: Project,
  kind: TreeKind,
  to: Position,
  name = newId('hop-').slice(0, 12),
): Promise<Taken> {
  if (project.repository.resident) throw new CallerNeeded()
  const home = currentHome(project)
  const row = { name, kind, home, tree: null, attemptId: null, brought: '[]', setup: null }
  const lock = await acquireLock(lockFileOf(project, name))
  try {
    // With the row first, whatever a kill leaves behind is found and removed later.
    insertTree(project, row)
    await withLock(lockFile(project, 'worktrees'), () =>
      addWorktree(project.repository, pathOf(project, row), to.head),
    )
    const open = openTree(project, row)!
    writeFileSync(join(open.repository.gitDir, ROOT_POINTER), `${project.repository.root}\n`)
    await populateWorktree(open.repository, to.tree)
    saveIndex(open, to.tree)
    await learnCheckout(open, to.tree)
    noteTree(project, row, { tree: to.tree })
    return { open, lock }
  } catch (error) {
    await deleteTree(project, row).finally(lock.release)
    throw error
  }
}

/** Undefined if a new tree would be safer. */
async function reuse(
  project: Project,
  row: PooledTree,
  to: Position,
): Promise<OpenTree | undefined> {
  const open = openTree(project, row)
  if (!open || !row.tree || !isAsNew(project, open)) {
    await retireTree(project, row)
    return undefined
  }
  try {
    const changes = await treeChanges(project.repository, savedIndexTree(open)!, to.tree)
    if (changesAttributes(changes)) return undefined
    await resetTree(project, open, to)
    return open
  } catch (error) {
    if (error instanceof CallerNeeded) throw error
    // If the fault is not this tree's own, making a new one will report it.
    if (row.kind === 'workspace') trashWhole(project, row)
    await deleteTree(project, row)
    return undefined
  }
}

/** Whether Git's own files for the tree are what a new worktree would get. */
function isAsNew(project: Project, open: OpenTree): boolean {
  const { repository } = open
  const [own, wanted] = [repository, project.repository].map(({ gitDir }) =>
    INHERITED.map((file) => readIfPresent(join(gitDir, file))?.toString('latin1')).join('\0'),
  )
  return (
    own === wanted &&
    savedIndexTree(open) !== undefined &&
    !operationUnderWay(repository) &&
    !existsSync(join(repository.gitDir, 'index.lock'))
  )
}
