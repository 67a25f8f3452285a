// Finishes what a kill interrupted. The user may have edited, committed or switched branch since.
// All of this needs the acceptance lock.
import { join } from 'node:path'
import { indexFile } from '../../git/index/index-reader.js'
import { type IndexEdits, stagedPaths } from '../../git/index/index-update.js'
import { clearOwnLock } from '../../git/index/lock-file.js'
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { type GitChange, sameGitEntry } from '../../git/objects/entry.js'
import { editTree, leafAt, treeChanges } from '../../git/objects/trees.js'
import { treeOfHead } from '../../git/refs/head-tree.js'
import { readHead } from '../../git/refs/read.js'
import { clearOwnRefLocks } from '../../git/refs/ref-locks.js'
import { errorCode } from '../../system/errors.js'
import { readIfPresent } from '../../system/stamp.js'
import { resumeRewrite, rewrite, syncRewritten } from '../../worktree/rewrite/rewrite.js'
import type { Project } from '../project.js'
import { readLineage, readMarker, unreceived } from '../store/lineage.js'
import { clearPending, readPending } from '../store/pending.js'
import type { State } from '../store/state.js'
import { getState } from '../store/states.js'
import { branchTip } from '../store/unborn.js'
import { planCheckout } from './files/from-git.js'
import { blockedAt, requireNoOperation } from './obstacles.js'
import { editsFor, markProjected, replaceIndex } from './projection.js'
import { rootWorktree } from './root-worktree.js'
import { lookForChanges } from './visible.js'
import { markWritten, withMove } from './write.js'

/** Writes the rest of a half-written root. Throws Blocked if that must wait. */
export async function finishRewrite(project: Project): Promise<void> {
  const pending = readPending(project, 'rewrite')
  if (!pending) return
  requireNoOperation(project)
  const state = getState(project, pending.to)
  const { from, intent } = pending
  const changes = await Promise.all(
    intent.steps.map(async ({ path }) => ({
      path,
      before: await leafAt(project.repository, from, path),
      after: await leafAt(project.repository, state.tree, path),
    })),
  )
  if (readHead(project.repository).ref !== state.branch) return withdraw(project, changes)
  const checkout = await planCheckout(rootWorktree(project), changes, state.tree)
  try {
    // A filter need not give the same bytes twice.
    const fresh = new Map(checkout.plan.steps.map(({ path, after }) => [path, after]))
    const steps = intent.steps.map((step) => ({
      ...step,
      after: step.after && (fresh.get(step.path) ?? step.after),
    }))
    await resumeRewrite(checkout.site, { ...intent, steps })
    markWritten(project, steps, state)
  } catch (error) {
    if (errorCode(error) !== 'head_moved') throw error
    await withdraw(project, changes)
  } finally {
    checkout.finish()
  }
}

/** Takes back the files of landings that their branch never received, once the root has left it. */
export async function withdrawUnprojected(project: Project): Promise<void> {
  const { repository } = project
  const { ref } = readHead(repository)
  const marker = readMarker(project)
  if (!ref || !marker || marker.branch === ref) return
  const lineage = readLineage(project, marker.branch!)!
  const { branch, received } = lineage
  if (marker.id === received.id || branchTip(repository, branch) !== received.commit) return
  // Captured edits were the user's own, and go along as Git would carry them.
  if (unreceived(project, lineage).some(({ origin }) => origin === 'capture')) return
  requireNoOperation(project)
  await withdraw(project, await treeChanges(repository, received.tree, marker.tree))
}

/**
 * HEAD moved over a half-landed root. The files that Hop wrote go back to what HEAD holds, so that
 * they never pass for the user's edits. The state stays accepted, and is written again in its turn.
 */
async function withdraw(project: Project, changes: GitChange[]): Promise<void> {
  const { repository } = project
  const to = await treeOfHead(repository)
  const { missing } = await lookForChanges(project, changes)
  const notOurs = new Set([...missing, ...(await stagedPaths(repository, to))])
  const written = changes.filter(({ path }) => !notOurs.has(path))
  const from = await editTree(repository, to, written)
  await withMove(project, { from, to }, async ({ site, plan }) => {
    // What led here stays on record until this is done, and a second try finds less to take back.
    await rewrite(site, plan)
    syncRewritten(repository.root, plan.steps)
  })
  clearPending(project, 'rewrite')
}

/** Puts the index in place if only the branch had moved. Throws Blocked if that must wait. */
export async function finishProjection(project: Project): Promise<void> {
  const { repository } = project
  clearOwnLock(indexFile(repository), 'hop')
  await clearOwnRefLocks(repository)
  const pending = readPending(project, 'projection')
  if (!pending) return
  const [from, to] = [getState(project, pending.from), getState(project, pending.to)]
  if (!reachedBranch(project, to)) return clearPending(project, 'projection')
  const changes = await treeChanges(repository, from.tree, to.tree)
  await refuseReversal(project, changes, to)

  // Only entries that lag behind HEAD are replaced: what the user has staged since then stays.
  const landed = await whereTreeHolds(project, await treeOfHead(repository), changes, 'after')
  const lagging = async (): Promise<GitChange[]> => {
    const replaced = new Set(await stagedPaths(repository, from.tree))
    return landed.filter(({ path }) => !replaced.has(path))
  }
  const prepare = async (): Promise<IndexEdits> => {
    const edits = await lagging()
    return editsFor(project, edits, (await lookForChanges(project, edits)).sparse)
  }
  if ((await lagging()).length > 0) await replaceIndex(project, { prepare })
  // A switch from the old index takes the landed files along, as if they were edits.
  const { ref } = readHead(repository)
  if (ref && ref !== to.branch) await withdraw(project, changes)
  markProjected(project, to)
}

function reachedBranch({ repository }: Project, { branch, commit }: State): boolean {
  if (branchTip(repository, branch!) === commit) return true
  return !!readIfPresent(join(repository.commonDir, 'logs', branch!))?.includes(`${commit} `)
}

/** The old index shows the landing staged in reverse, and a commit made from it takes that in. */
async function refuseReversal(project: Project, changes: GitChange[], to: State): Promise<void> {
  const { repository } = project
  const tip = branchTip(repository, to.branch!)
  if (!tip || (await isAncestor(repository, tip, to.commit))) return
  const { tree } = await readCommit(repository, tip)
  const reversed = await whereTreeHolds(project, tree, changes, 'before')
  if (reversed.length === 0) return
  throw blockedAt(
    'stale_index_commit',
    reversed.map(({ path }) => path),
    (list) =>
      `'${tip}' was committed from the index of an interrupted landing, and reverts ${list}`,
    `run 'git reset --soft ${to.commit}', then 'git hop sync', and commit your changes again`,
  )
}

async function whereTreeHolds(
  { repository }: Project,
  tree: string,
  changes: readonly GitChange[],
  side: 'before' | 'after',
): Promise<GitChange[]> {
  const held = await Promise.all(changes.map(({ path }) => leafAt(repository, tree, path)))
  return changes.filter((change, index) => sameGitEntry(held[index], change[side]))
}
