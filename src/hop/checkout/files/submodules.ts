import { join } from 'node:path'
import { type GitEntry, GitMode, isGitlink } from '../../../git/objects/entry.js'
import { readHead } from '../../../git/refs/read.js'
import { repositoryAt } from '../../../git/repository/discovery.js'
import { objectFormatOf, type Repository } from '../../../git/repository/repository.js'
import { readIfPresent } from '../../../system/read-file.js'
import { pathText, type TreePath } from '../../../system/tree-path.js'
import type { Entry } from '../../../worktree/files/entry.js'

export function isRepository(entry: Entry | undefined): boolean {
  return entry?.kind === 'gitdir' || entry?.kind === 'gitfile'
}

/** Whether the tree, or else `.gitmodules`, says that a repository belongs at this path. */
export function isSubmodule(
  repository: Repository,
  path: TreePath,
  inTree: GitEntry | undefined,
): boolean {
  return isGitlink(inTree) || declaredSubmodules(repository).includes(path)
}

/** The paths that the worktree's `.gitmodules` names. */
export function declaredSubmodules({ root }: Repository): TreePath[] {
  const declared = readIfPresent(join(root, '.gitmodules'))?.toString('latin1') ?? ''
  return [...declared.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gim)].map(
    ([, path]) => path as TreePath,
  )
}

export function checkoutAt(outer: Repository, path: TreePath): Repository | undefined {
  const location = repositoryAt(join(outer.root, pathText(path)))
  return location && { ...outer, ...location }
}

/** The commit that is checked out at `path`. One that cannot be read counts as unchanged. */
export function gitlinkOf(
  outer: Repository,
  path: TreePath,
  inTree: GitEntry | undefined,
): GitEntry {
  const checkout = checkoutAt(outer, path)
  const commit = checkout && readHead(checkout).commit
  return { mode: GitMode.gitlink, oid: commit ?? inTree?.oid ?? objectFormatOf(outer).noObject }
}
