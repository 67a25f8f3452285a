// Takes a worktree from the pool, or makes a new one.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readIndex } from '../../../git/index/index-reader.js'
import { treeChanges } from '../../../git/objects/trees.js'
import { operationUnderWay } from '../../../git/repository/operation.js'
import {
  addWorktree,
  canChangeWorktree,
  inheritsAsNew,
  isWorktreeLocked,
  populateWorktree,
  rememberSpelling,
} from '../../../git/worktrees.js'
import { newId } from '../../../system/ids.js'
import { acquireLock, type Lock } from '../../../system/lock.js'
import { findFolderUsers } from '../../../system/open-files.js'
import type { TreePath } from '../../../system/tree-path.js'
import { syncRewritten } from '../../../worktree/rewrite/rewrite.js'
import { changesAttributes } from '../../checkout/files/from-git.js'
import { learnCheckout } from '../../checkout/files/new-checkout.js'
import { lockFile, withHopLock } from '../../locks.js'
import { type Project, requireWriteAccess } from '../../project.js'
import type { PooledWorktree, WorktreeKind } from '../../store/worktrees.js'
import { ensureHome, homeFor } from './home-folder.js'
import { type Position, resetWorktree } from './move.js'
import { claim } from './ownership.js'
import { openWorktree, type OpenWorktree, pathOf, tryHold } from './pooled-worktree.js'
import { deleteWorktree, retireWorktree } from './retire.js'
import { emptyStaleSubmodules } from './stale-submodules.js'
import { trashWhole } from './trash.js'
import { savedIndexTree, saveIndex } from './worktree-index.js'

/** A worktree that is ours until `lock` is released. */
export interface Taken {
  open: OpenWorktree
  lock: Lock
  /** The ignored paths that its last user left. Those that `hop.keep` does not cover are gone. */
  ignored: TreePath[]
}

/** Gives the id of a process that is using a folder. */
export type ProcessFinder = Awaited<ReturnType<typeof findFolderUsers>>

/** Takes a worktree that holds `to`: a free one is rewritten, or else a new one is made. */
export async function takeWorktree(
  project: Project,
  kind: WorktreeKind,
  to: Position,
): Promise<Taken> {
  requireWriteAccess(project.repository)
  let processUsing: ProcessFinder | undefined
  for (const row of freeWorktrees(project, kind)) {
    const lock = tryHold(project, row)
    if (!lock) continue
    try {
      processUsing ??= await findFolderUsers()
      const reused = whyBusy(project, row, processUsing) ? undefined : await reuse(project, row, to)
      if (reused) return { ...reused, lock }
    } catch (error) {
      lock.release()
      throw error
    }
    lock.release()
  }
  return createWorktree(project, kind, to)
}

/** Makes a parked attempt's workspace, if possible at the path that its agent remembers. */
export function retakeWorkspace(
  project: Project,
  name: string | null,
  to: Position,
): Promise<Taken> {
  const kind = 'workspace'
  const isVacant =
    name !== null &&
    !project.worktrees.find(name) &&
    !existsSync(pathOf(project, { name, kind, home: homeFor(project, kind) }))
  return isVacant ? createWorktree(project, kind, to, name) : takeWorktree(project, kind, to)
}

/** The worktrees of this kind that no attempt holds, the most recently used first. */
export function freeWorktrees(project: Project, kind: WorktreeKind): PooledWorktree[] {
  const home = homeFor(project, kind)
  return project.worktrees
    .all()
    .filter((row) => row.kind === kind && row.home === home && !row.attemptId)
    .filter(({ name }) => canChangeWorktree(project.repository, name))
}

export function whyBusy(
  project: Project,
  row: PooledWorktree,
  processUsing: ProcessFinder,
): string | undefined {
  if (isWorktreeLocked(project.repository, row.name)) return "locked with 'git worktree lock'"
  if (!canChangeWorktree(project.repository, row.name)) return 'its Git folder is read-only here'
  const pid = processUsing(pathOf(project, row))
  return pid === undefined ? undefined : `in use by process ${pid}`
}

export async function createWorktree(
  project: Project,
  kind: WorktreeKind,
  to: Position,
  name = newId('hop-').slice(0, 12),
): Promise<Taken> {
  const home = ensureHome(project, kind)
  const row = { name, kind, home, tree: null, attemptId: null, copiedFiles: '[]', setup: null }
  const lock = await acquireLock(lockFile(project, name))
  try {
    // With the row first, whatever a kill leaves behind is found and removed later.
    project.worktrees.insert(row)
    await withHopLock(project, 'worktrees', () =>
      addWorktree(project.repository, pathOf(project, row), to.head),
    )
    const open = openWorktree(project, row)!
    claim(project, row)
    await populateWorktree(open.repository, to.tree)
    // Otherwise a power cut could empty the files, which would then pass for the agent's edits.
    if (kind === 'workspace') syncCheckout(open)
    saveIndex(open, to.tree)
    await learnCheckout(open, to.tree)
    project.worktrees.updateUnsynced(row, { tree: to.tree })
    return { open, lock, ignored: [] }
  } catch (error) {
    await deleteWorktree(project, row).finally(lock.release)
    throw error
  }
}

function syncCheckout({ repository: { root, gitDir } }: OpenWorktree): void {
  const paths = readIndex(gitDir).paths()
  syncRewritten(
    root,
    paths.map((path) => ({ path })),
  )
}

/** Rewrites a free worktree to `to`. Undefined if a new one would be safer. */
async function reuse(
  project: Project,
  row: PooledWorktree,
  to: Position,
): Promise<Omit<Taken, 'lock'> | undefined> {
  const open = openWorktree(project, row)
  if (!open || !row.tree || !isAsNew(project, open)) {
    await retireWorktree(project, row)
    return undefined
  }
  try {
    const changes = await treeChanges(project.repository, savedIndexTree(open)!, to.tree)
    if (changesAttributes(changes)) return undefined
    const ignored = await resetWorktree(project, open, to)
    await emptyStaleSubmodules(project, open)
    rememberSpelling(project.repository, open.repository.gitDir)
    return { open, ignored }
  } catch {
    // The worktree is given up. If the fault lay elsewhere, making a new one will report it.
    if (row.kind === 'workspace') trashWhole(project, row)
    await deleteWorktree(project, row)
    return undefined
  }
}

/** Whether the worktree's Git folder is as a new one's would be. */
function isAsNew(project: Project, open: OpenWorktree): boolean {
  const { repository } = open
  return (
    inheritsAsNew(project.repository, repository) &&
    savedIndexTree(open) !== undefined &&
    !operationUnderWay(repository) &&
    !existsSync(join(repository.gitDir, 'index.lock'))
  )
}
