// The user's uncommitted edits in the root.
import type { GitChange } from '../../git/objects/entry.js'
import { leafAt } from '../../git/objects/trees.js'
import { treeOfHead } from '../../git/refs/head-tree.js'
import { readHead } from '../../git/refs/read.js'
import { objectFormatOf } from '../../git/repository/repository.js'
import { lazy } from '../../system/lazy.js'
import { pathText } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/files/entry.js'
import { readPath } from '../../worktree/files/read-entry.js'
import type { Difference } from '../../worktree/status/status.js'
import type { Project } from '../project.js'
import { unbornCommit } from '../store/unborn.js'
import { whereTreeHolds } from './compare-files.js'
import { leftOutTest } from './files/from-git.js'
import { toGitChanges } from './files/to-git.js'
import { rootWorktree, statusOf } from './files/worktree.js'

/** The paths at which the root holds something of the user's. Changes nothing. */
export async function rootEdits(project: Project): Promise<string[]> {
  const differences = await rootDifferences(project, await treeInRoot(project))
  const changes = await toGitChanges(rootWorktree(project), differences, { store: false })
  return (await withoutLandedFiles(project, changes)).map(({ path }) => pathText(path))
}

export async function rootDifferences(project: Project, tree: string): Promise<Difference[]> {
  const { repository } = project
  const worktree = rootWorktree(project)
  const { differences } = await statusOf(worktree, tree)
  const isLeftOut = leftOutTest(worktree, project.config)
  const headTree = lazy(() => treeOfHead(repository))
  // A landed file that HEAD does not have yet may be ignored, or outside the sparse checkout. The
  // status then calls it deleted, so the disk is asked directly.
  const corrected = async (seen: Difference): Promise<Difference[]> => {
    const { path, inTree, onDisk } = seen
    if (onDisk) return [seen]
    const inHead = await leafAt(repository, await headTree(), path)
    if (inHead) return [seen]
    const entry = readPath(repository.root, path, { format: objectFormatOf(repository) })
    if (hasContent(entry)) return [{ ...seen, onDisk: entry }]
    return isLeftOut({ path, before: undefined, after: inTree }) ? [] : [seen]
  }
  return (await Promise.all(differences.map(corrected))).flat()
}

/** The tree behind the root's files: the checked-out state's, or HEAD's if Git has moved HEAD. */
export async function treeInRoot(project: Project): Promise<string> {
  const checkedOut = project.lineages.checkedOut()
  const { ref, commit } = readHead(project.repository)
  const onBranch = project.lineages.get(ref)?.onBranch
  const isHeadUnmoved =
    checkedOut?.branch === ref && onBranch?.commit === (commit ?? unbornCommit(project.repository))
  return checkedOut && isHeadUnmoved ? checkedOut.tree : treeOfHead(project.repository)
}

/** Leaves out the files that an unfinished landing has written, which are not the user's edits. */
async function withoutLandedFiles(project: Project, changes: GitChange[]): Promise<GitChange[]> {
  const pending = project.pending.get('rewrite')
  if (!pending) return changes
  const { tree } = project.states.get(pending.to)
  const written = new Set(await whereTreeHolds(project.repository, tree, changes, 'after'))
  return changes.filter((change) => !written.has(change))
}
