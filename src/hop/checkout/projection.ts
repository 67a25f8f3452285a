// The projection: moves the user's branch and index to the accepted head. It writes no visible
// file, forces no ref and resets nothing; if it stops, whatever changed meanwhile stays. Needs the
// acceptance lock.
import { readIndex } from '../../git/index/index-reader.js'
import { draftIndex, type IndexEdits } from '../../git/index/index-update.js'
import { type IndexReplacement, replaceIndex } from '../../git/index/replace-index.js'
import type { GitChange } from '../../git/objects/entry.js'
import { treeChanges } from '../../git/objects/trees.js'
import { moveRef } from '../../git/refs/write.js'
import type { Repository } from '../../git/repository/repository.js'
import { toCommandError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { Lineage } from '../store/lineage.js'
import type { State } from '../store/state-format.js'
import { branchTip, isUnborn } from '../store/unborn.js'
import { proveProjection } from './conditions.js'
import { waitForLocks } from './git-at-work.js'
import { Blocked, lockedByGit } from './obstacles.js'

/** Moves the branch and the index from `lineage.onBranch` to `lineage.head`, or throws Blocked. */
export async function projectHead(project: Project, lineage: Lineage): Promise<void> {
  const { repository } = project
  const { branch, head, onBranch } = lineage
  if (head.commit === onBranch.commit) return markProjected(project, head)
  const changes = await treeChanges(repository, onBranch.tree, head.tree)
  const prove = (ownsIndex: boolean): Promise<TreePath[]> =>
    proveProjection(project, lineage, changes, { ownsIndex })

  const moveBranch = async (): Promise<void> => {
    project.pending.record('projection', { from: onBranch.id, to: head.id })
    const from = isUnborn(onBranch.commit) ? null : onBranch.commit
    try {
      await moveRef(repository, { ref: branch, from, to: head.commit, reason: `hop: ${head.id}` })
    } catch (error) {
      if (branchTip(repository, branch) === head.commit) throw error
      project.pending.clear('projection')
      // If one of the conditions explains the failure, the user is told that instead.
      await prove(true)
      throw error
    }
  }

  await waitForLocks(repository, branch)
  const prepare = async (): Promise<IndexEdits> => editsFor(repository, changes, await prove(false))
  await editIndex(repository, prepare, { onceLocked: () => prove(true), beforeRename: moveBranch })
  markProjected(project, head)
}

export function markProjected(project: Project, state: State): void {
  project.database.unsyncedTransaction(() => {
    project.lineages.setOnBranch(state)
    project.lineages.setUnprojected(null)
    project.pending.clear('projection')
    project.audit.add('root.projected', state.id, { commit: state.commit })
  })
}

/** Replaces the user's index by one with the edits that `prepare` gives. Throws Blocked. */
export async function editIndex(
  repository: Repository,
  prepare: () => Promise<IndexEdits>,
  steps: Pick<IndexReplacement, 'onceLocked' | 'beforeRename'> = {},
): Promise<void> {
  const writeDraft = async (): Promise<void> => {
    await draftIndex(repository, 'hop', await prepare())
  }
  try {
    await replaceIndex(repository, 'hop', { ...steps, writeDraft, durable: true })
  } catch (error) {
    const { code, message } = toCommandError(error)
    if (code === 'git_locked') throw lockedByGit(message)
    if (code === 'index_busy') throw new Blocked(code, message, "run 'git hop sync' again")
    throw error
  }
}

/** The edits to the index. Each new entry keeps the flags of the entry that it replaces. */
export function editsFor(
  repository: Repository,
  changes: readonly GitChange[],
  sparse: readonly TreePath[],
): IndexEdits {
  const index = readIndex(repository.gitDir)
  const kept = changes.filter(({ after }) => after).map(({ path }) => path)
  return {
    edits: changes,
    skipWorktree: [
      ...new Set([...sparse, ...kept.filter((path) => index.find(path)?.skipWorktree)]),
    ],
    assumeUnchanged: kept.filter((path) => index.find(path)?.assumeUnchanged),
  }
}
