// Keeps the ignored files that Hop copied into a workspace, such as `.env`, out of every state and
// every commit that a state pins. This holds even if the agent unignores, stages or commits them.
import { commitsBeyond } from '../../git/diff/ranges.js'
import { copyCommit, readCommit } from '../../git/objects/commits.js'
import { editTree, entryAt, leafAt, treeChanges } from '../../git/objects/trees.js'
import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { copiedPaths } from '../store/worktrees.js'
import type { Workspace } from './workspace.js'

export function withoutCopiedFiles<Item extends { path: TreePath }>(
  project: Project,
  { attempt, open }: Workspace,
  items: readonly Item[],
): Promise<Item[]> {
  return withoutCopiesIn(open, project.states.get(attempt.baseId).tree, items)
}

/** Leaves out what Hop copied into a worktree, unless the tree `base` has that path. */
export async function withoutCopiesIn<Item extends { path: TreePath }>(
  { repository, row }: Workspace['open'],
  base: string,
  items: readonly Item[],
): Promise<Item[]> {
  const copiedFiles = new Set(copiedPaths(row))
  const kept: Item[] = []
  for (const item of items) {
    const isCopied = [...ancestorsOf(item.path), item.path].some((part) => copiedFiles.has(part))
    if (!isCopied || (await leafAt(repository, base, item.path))) kept.push(item)
  }
  return kept
}

export async function treeWithoutCopiedFiles(
  project: Project,
  workspace: Workspace,
  tree: string,
): Promise<string> {
  const { repository } = project
  const copiedFiles = copiedPaths(workspace.open.row)
  const entries = await Promise.all(copiedFiles.map((path) => entryAt(repository, tree, path)))
  if (!entries.some(Boolean)) return tree
  const base = project.states.get(workspace.attempt.baseId).tree
  const changes = await treeChanges(repository, base, tree)
  const kept = await withoutCopiedFiles(project, workspace, changes)
  return kept.length === changes.length ? tree : editTree(repository, base, kept)
}

/** Returns `head`, or a rewritten history if a commit of the agent's holds a copied file. */
export async function historyWithoutCopiedFiles(
  project: Project,
  workspace: Workspace,
  head: string,
): Promise<string> {
  const { repository } = project
  const { attempt, open } = workspace
  if (head === attempt.commit || copiedPaths(open.row).length === 0) return head
  const own = new Set(
    await commitsBeyond(repository, head, [project.states.get(attempt.baseId).commit]),
  )
  const copies = new Map<string, Promise<string>>()
  const cleaned = (oid: string): Promise<string> | string => {
    if (own.has(oid) && !copies.has(oid)) copies.set(oid, copy(oid))
    return copies.get(oid) ?? oid
  }
  const copy = async (oid: string): Promise<string> => {
    const original = await readCommit(repository, oid)
    const tree = await treeWithoutCopiedFiles(project, workspace, original.tree)
    const parents = await Promise.all(original.parents.map(cleaned))
    const isSame = tree === original.tree && parents.join() === original.parents.join()
    return isSame ? oid : copyCommit(repository, oid, { tree, parents })
  }
  return cleaned(head)
}
