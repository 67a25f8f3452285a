// Finishes what a kill interrupted. The user may have edited, committed or switched branch since.
// All of this needs the acceptance lock.
import { join } from 'node:path'
import { clearOwnLock } from '../../git/index/index-lock.js'
import { indexFile } from '../../git/index/index-reader.js'
import { type IndexEdits, stagedPaths } from '../../git/index/index-update.js'
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import type { GitChange } from '../../git/objects/entry.js'
import { editTree, leafAt, treeChanges } from '../../git/objects/trees.js'
import { treeOfHead } from '../../git/refs/head-tree.js'
import { readHead } from '../../git/refs/read.js'
import { clearOwnRefLocks } from '../../git/refs/ref-locks.js'
import type { Repository } from '../../git/repository/repository.js'
import { errorCode } from '../../system/errors.js'
import { readIfPresent } from '../../system/read-file.js'
import { resumeRewrite, rewrite, syncRewritten } from '../../worktree/rewrite/rewrite.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import { branchTip } from '../store/unborn.js'
import { lookForChanges, whereTreeHolds } from './compare-files.js'
import { planCheckout } from './files/from-git.js'
import { rootWorktree } from './files/worktree.js'
import { blockedAt, requireNoOperation } from './obstacles.js'
import { editIndex, editsFor, markProjected } from './projection.js'
import { markWritten, withCheckoutPlan } from './write.js'

/** Writes the rest of a half-written root. Throws Blocked if that must wait. */
export async function finishRewrite(project: Project): Promise<void> {
  const pending = project.pending.get('rewrite')
  if (!pending) return
  requireNoOperation(project.repository)
  const state = project.states.get(pending.to)
  const { from, intent } = pending
  const changes = await Promise.all(
    intent.steps.map(async ({ path }) => ({
      path,
      before: await leafAt(project.repository, from, path),
      after: await leafAt(project.repository, state.tree, path),
    })),
  )
  if (readHead(project.repository).ref !== state.branch) return revertWrittenFiles(project, changes)
  const checkout = await planCheckout(rootWorktree(project), changes, state.tree)
  try {
    // A filter may give other bytes than it did before the kill, so the new ones are expected.
    const fresh = new Map(checkout.plan.steps.map(({ path, after }) => [path, after]))
    const steps = intent.steps.map((step) => ({
      ...step,
      after: step.after && (fresh.get(step.path) ?? step.after),
    }))
    await resumeRewrite(checkout.target, { ...intent, steps })
    markWritten(project, steps, state)
  } catch (error) {
    if (errorCode(error) !== 'head_moved') throw error
    await revertWrittenFiles(project, changes)
  } finally {
    checkout.finish()
  }
}

/** Takes a landing's files out of the root, if the user left its branch before the projection. */
export async function revertUnprojectedFiles(project: Project): Promise<void> {
  const { repository } = project
  const { ref } = readHead(repository)
  const checkedOut = project.lineages.checkedOut()
  if (!ref || !checkedOut || checkedOut.branch === ref) return
  const lineage = project.lineages.get(checkedOut.branch!)!
  const { branch, onBranch } = lineage
  if (checkedOut.id === onBranch.id || branchTip(repository, branch) !== onBranch.commit) return
  // Captured edits were the user's own, and go along as Git would carry them.
  if (project.lineages.notOnBranch(lineage).some(({ origin }) => origin === 'capture')) return
  requireNoOperation(repository)
  await revertWrittenFiles(project, await treeChanges(repository, onBranch.tree, checkedOut.tree))
}

/**
 * Takes a landing's files out of the root, once HEAD has moved under them. They go back to what
 * HEAD holds, so that they never pass for the user's edits. The state stays accepted, and is
 * written again later.
 */
async function revertWrittenFiles(project: Project, changes: GitChange[]): Promise<void> {
  const { repository } = project
  const to = await treeOfHead(repository)
  const { missing } = await lookForChanges(project, changes)
  const notOurs = new Set([...missing, ...(await stagedPaths(repository, to))])
  const written = changes.filter(({ path }) => !notOurs.has(path))
  const from = await editTree(repository, to, written)
  await withCheckoutPlan(project, { from, to }, async ({ target, plan }) => {
    // This needs no intent of its own: after a kill, the next command gets here again.
    await rewrite(target, plan)
    syncRewritten(repository.root, plan.steps)
  })
  project.pending.clear('rewrite')
}

/** Updates the index if a kill came just after the branch moved. May throw Blocked. */
export async function finishProjection(project: Project): Promise<void> {
  const { repository } = project
  clearOwnLock(indexFile(repository), 'hop')
  await clearOwnRefLocks(repository)
  const pending = project.pending.get('projection')
  if (!pending) return
  const [from, to] = [project.states.get(pending.from), project.states.get(pending.to)]
  if (!reachedBranch(repository, to)) return project.pending.clear('projection')
  const changes = await treeChanges(repository, from.tree, to.tree)
  await refuseReversal(project, changes, to)

  // Only entries that lag behind HEAD are replaced: what the user has staged since then stays.
  const landed = await whereTreeHolds(repository, await treeOfHead(repository), changes, 'after')
  const lagging = async (): Promise<GitChange[]> => {
    const replaced = new Set(await stagedPaths(repository, from.tree))
    return landed.filter(({ path }) => !replaced.has(path))
  }
  const prepare = async (): Promise<IndexEdits> => {
    const edits = await lagging()
    return editsFor(repository, edits, (await lookForChanges(project, edits)).sparse)
  }
  if ((await lagging()).length > 0) await editIndex(repository, prepare)
  // If the user switched branch since, Git carried the landed files along as if they were edits.
  const { ref } = readHead(repository)
  if (ref && ref !== to.branch) await revertWrittenFiles(project, changes)
  markProjected(project, to)
}

/** Whether the branch is at the state's commit, or its reflog says that it once was. */
function reachedBranch(repository: Repository, { branch, commit }: State): boolean {
  if (branchTip(repository, branch!) === commit) return true
  return !!readIfPresent(join(repository.commonDir, 'logs', branch!))?.includes(`${commit} `)
}

/** Refuses a commit made from the old index, which reverts the landing by accident. */
async function refuseReversal(project: Project, changes: GitChange[], to: State): Promise<void> {
  const { repository } = project
  const tip = branchTip(repository, to.branch!)
  if (!tip || (await isAncestor(repository, tip, to.commit))) return
  const { tree } = await readCommit(repository, tip)
  const reversed = await whereTreeHolds(repository, tree, changes, 'before')
  if (reversed.length === 0) return
  throw blockedAt(
    'stale_index_commit',
    reversed.map(({ path }) => path),
    (list) =>
      `'${tip}' was committed from the index of an interrupted landing, and reverts ${list}`,
    `run 'git reset --soft ${to.commit}', then 'git hop sync', and commit your changes again`,
  )
}
