// Parking takes an idle attempt's workspace away. Its files, commits and index are pinned, and its
// ignored files wait in the trash. The worktree is deleted, never reused, so that it can come back
// at the same path.
import { lstatSync } from 'node:fs'
import { stagedTree } from '../../git/index/staging.js'
import { writePrivateCommit } from '../../git/objects/commits.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import { onDisk } from '../../system/tree-path.js'
import { withHopLock } from '../locks.js'
import type { Project } from '../project.js'
import { type Attempt, isUnfinished } from '../store/attempts.js'
import { pathOf } from '../workspaces/pool/pooled-worktree.js'
import { deleteWorktree, retireWorktree } from '../workspaces/pool/retire.js'
import { type ProcessFinder, whyBusy } from '../workspaces/pool/take.js'
import { clearOut, parkedLabel, trashWhole } from '../workspaces/pool/trash.js'
import { treeWithoutCopiedFiles } from './copied-files.js'
import { appendState, saveWork, storeContent, type StoredContent } from './save-work.js'
import { unsharedSubmodule } from './submodule-work.js'
import { unstageConflicts } from './unmerged.js'
import { finishMove, tearDown, type Workspace, worktreeOf } from './workspace.js'

/**
 * Parks an attempt, whose lock the caller holds, unless its files changed after `idleSince`.
 * Returns the reason if it was not parked.
 */
export async function park(
  project: Project,
  attempt: Attempt,
  idleSince: number,
  processUsing: ProcessFinder,
): Promise<string | undefined> {
  const row = project.worktrees.ofAttempt(attempt.id)
  if (!row) return undefined
  const busy = whyBusy(project, row, processUsing)
  if (busy) return busy
  const open = worktreeOf(project, attempt)
  if (!open) {
    if (isUnfinished(attempt)) return `'${pathOf(project, row)}' is missing or broken`
    trashWhole(project, row)
    await deleteWorktree(project, row)
    return undefined
  }
  // Idleness alone is no reason to stop a task's services, which may hold its data.
  if (idleSince < Date.now() && isUnfinished(attempt) && project.config.text('hop.teardown')) {
    return "parking it would run 'hop.teardown', which takes 'gc --all'"
  }
  const operation = operationUnderWay(open.repository)
  if (operation) return `a ${operation} is under way in it`

  const workspace = { attempt, open }
  await finishMove(project, workspace)
  const content = await storeContent(project, workspace, { scan: true }).catch((error: unknown) => {
    if (error instanceof RefusedError) return error.message
    throw error
  })
  if (typeof content === 'string') return content
  if (editedSince(workspace, content, idleSince)) {
    await saveWork(project, workspace, content)
    return 'its files were edited lately'
  }
  const unshared = await unsharedSubmodule(workspace, content)
  if (unshared) return unshared
  await unstageConflicts(project, workspace, content.tree)
  const indexed = await stagedTree(open.repository)
  if (!indexed) return 'its index has conflicts, or is locked'
  const staged = await treeWithoutCopiedFiles(project, workspace, indexed)

  const { tree, commit } = content
  const message = `The index of ${attempt.id}`
  const index = await writePrivateCommit(project.repository, { tree: staged, parents: [], message })
  await appendState(project, workspace, { kind: 'checkpoint', tree, commit, keeps: [index] })
  const failure = await tearDown(project, workspace)
  if (failure) return failure
  await clearOut(project, open.row, content.status, parkedLabel(attempt.id))
  await withHopLock(project, open.row.name, () => {
    project.database.transaction(() => {
      const status = isUnfinished(attempt) ? 'parked' : attempt.status
      project.attempts.update(attempt, { status, stagedTree: staged, parkedFrom: row.name })
      project.worktrees.update(open.row, { attemptId: null })
      project.audit.add('attempt.parked', attempt.id)
    })
    return retireWorktree(project, open.row)
  })
  return undefined
}

function editedSince({ open }: Workspace, { status }: StoredContent, time: number): boolean {
  return status.differences.some(({ path, onDisk: entry }) => {
    const stats = entry && lstatSync(onDisk(open.repository.root, path), { throwIfNoEntry: false })
    return (stats?.mtimeMs ?? 0) > time
  })
}
