// What Hop copied into a workspace, such as `.env`, stays out of all that a ref of Hop's reaches,
// whatever `.gitignore`, the index and the agent's commits say by now.
import { copyCommit, readCommit } from '../../git/objects/commits.js'
import { commitsBeyond } from '../../git/diff/ranges.js'
import { editTree, entryAt, leafAt, treeChanges } from '../../git/objects/trees.js'
import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
import { broughtPaths } from '../workspaces/pool/pooled-tree.js'
import type { Project } from '../project.js'
import { getState } from '../store/states.js'
import type { Workspace } from './workspace.js'

export async function withoutBrought<Item extends { path: TreePath }>(
  project: Project,
  { attempt, open }: Workspace,
  items: readonly Item[],
): Promise<Item[]> {
  const brought = new Set(broughtPaths(open.row))
  const base = getState(project, attempt.baseId).tree
  const kept: Item[] = []
  for (const item of items) {
    const isBrought = [...ancestorsOf(item.path), item.path].some((part) => brought.has(part))
    if (!isBrought || (await leafAt(project.repository, base, item.path))) kept.push(item)
  }
  return kept
}

export async function treeWithoutBrought(
  project: Project,
  workspace: Workspace,
  tree: string,
): Promise<string> {
  const { repository } = project
  const brought = broughtPaths(workspace.open.row)
  const entries = await Promise.all(brought.map((path) => entryAt(repository, tree, path)))
  if (!entries.some(Boolean)) return tree
  const base = getState(project, workspace.attempt.baseId).tree
  const changes = await treeChanges(repository, base, tree)
  const kept = await withoutBrought(project, workspace, changes)
  return kept.length === changes.length ? tree : editTree(repository, base, kept)
}

/** `head`, or else a copy of its history in which no commit holds such a file. */
export async function historyWithoutBrought(
  project: Project,
  workspace: Workspace,
  head: string,
): Promise<string> {
  const { repository } = project
  const { attempt, open } = workspace
  if (head === attempt.commit || broughtPaths(open.row).length === 0) return head
  const own = new Set(
    await commitsBeyond(repository, head, [getState(project, attempt.baseId).commit]),
  )
  const copies = new Map<string, Promise<string>>()
  const cleaned = (oid: string): Promise<string> | string => {
    if (own.has(oid) && !copies.has(oid)) copies.set(oid, copy(oid))
    return copies.get(oid) ?? oid
  }
  const copy = async (oid: string): Promise<string> => {
    const original = await readCommit(repository, oid)
    const tree = await treeWithoutBrought(project, workspace, original.tree)
    const parents = await Promise.all(original.parents.map(cleaned))
    const isSame = tree === original.tree && parents.join() === original.parents.join()
    return isSame ? oid : copyCommit(repository, oid, { tree, parents })
  }
  return cleaned(head)
}
