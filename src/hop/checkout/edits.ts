// The user's uncommitted edits in the root.
import type { GitChange } from '../../git/objects/entry.js'
import { leafAt } from '../../git/objects/trees.js'
import { treeOfHead } from '../../git/refs/head-tree.js'
import { readHead } from '../../git/refs/read.js'
import { objectFormatOf } from '../../git/repository/repository.js'
import { pathText } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/files/entry.js'
import { readPath } from '../../worktree/files/read-entry.js'
import type { Difference } from '../../worktree/status/status.js'
import type { Project } from '../project.js'
import { unbornCommit } from '../store/unborn.js'
import { whereTreeHolds } from './compare-files.js'
import { sparseTest } from './files/from-git.js'
import { toGitChanges } from './files/to-git.js'
import { rootWorktree, statusOf } from './files/worktree.js'

/** The paths at which the root holds something of the user's. Changes nothing. */
export async function rootEdits(project: Project): Promise<string[]> {
  const differences = await rootDifferences(project, await treeInRoot(project))
  const changes = await toGitChanges(rootWorktree(project), differences, { store: false })
  return (await withoutHalfWritten(project, changes)).map(({ path }) => pathText(path))
}

/** Where the root's files differ from `tree`. */
export async function rootDifferences(project: Project, tree: string): Promise<Difference[]> {
  const { repository } = project
  const worktree = rootWorktree(project)
  const { differences } = await statusOf(worktree, tree)
  const isLeftOut = sparseTest(worktree, project.config)
  let head: Promise<string> | undefined
  // Until the index has it, a landed file that is ignored or sparse would pass for deleted.
  const corrected = async (seen: Difference): Promise<Difference[]> => {
    const { path, inTree, onDisk } = seen
    if (onDisk || (await leafAt(repository, await (head ??= treeOfHead(repository)), path)))
      return [seen]
    const entry = readPath(repository.root, path, { format: objectFormatOf(repository) })
    if (hasContent(entry)) return [{ ...seen, onDisk: entry }]
    return isLeftOut({ path, before: undefined, after: inTree }) ? [] : [seen]
  }
  return (await Promise.all(differences.map(corrected))).flat()
}

/**
 * The tree that the root's files are based on: the checked-out state's, or HEAD's if Git has moved
 * it.
 */
export async function treeInRoot(project: Project): Promise<string> {
  const checkedOut = project.lineages.checkedOut()
  const { ref, commit } = readHead(project.repository)
  const onBranch = project.lineages.get(ref)?.onBranch
  const stands =
    checkedOut?.branch === ref && onBranch?.commit === (commit ?? unbornCommit(project.repository))
  return checkedOut && stands ? checkedOut.tree : treeOfHead(project.repository)
}

async function withoutHalfWritten(project: Project, changes: GitChange[]): Promise<GitChange[]> {
  const pending = project.pending.get('rewrite')
  if (!pending) return changes
  const { tree } = project.states.get(pending.to)
  const written = new Set(await whereTreeHolds(project.repository, tree, changes, 'after'))
  return changes.filter((change) => !written.has(change))
}
