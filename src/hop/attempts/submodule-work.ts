// A state holds only a submodule's commit id. Its files and commits live in the workspace.
import { isGitlink, sameGitEntry } from '../../git/objects/entry.js'
import { leafAt } from '../../git/objects/trees.js'
import { hasEdits } from '../../git/index/status.js'
import { readHead } from '../../git/refs/read.js'
import type { Repository } from '../../git/repository/repository.js'
import { gitText } from '../../git/repository/run.js'
import { holdsUnsharedWork } from '../../git/worktrees.js'
import { RefusedError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { childrenOf } from '../checkout/files/folders.js'
import { checkoutAt, declaredSubmodules, isRepository } from '../checkout/files/submodules.js'
import { copyToCheckout, NOT_ON_A_REMOTE } from '../checkout/submodule-commits.js'
import type { Project } from '../project.js'
import type { StoredContent } from './save-work.js'
import type { Workspace } from './workspace.js'

/**
 * Readies a proposal's submodules. Edits in one would be left out, so they are refused. A new commit
 * is copied into the user's checkout.
 */
export async function takeSubmoduleWork(
  project: Project,
  { attempt, open: { repository } }: Workspace,
  tree: string,
): Promise<void> {
  const base = project.states.get(attempt.baseId).tree
  const edited: string[] = []
  for (const path of declaredSubmodules(repository)) {
    const gitlink = await leafAt(repository, tree, path)
    if (!gitlink || !isGitlink(gitlink)) continue
    const checkout = checkoutAt(repository, path)
    if (checkout ? await hasEdits(checkout) : childrenOf(repository.root, path).length > 0) {
      edited.push(pathText(path))
    } else if (checkout && !sameGitEntry(gitlink, await leafAt(repository, base, path))) {
      await copyToCheckout(project.repository, path, checkout)
    }
  }
  if (edited.length === 0) return
  const message = `edits in the submodule ${quoteList(edited)} would be left out`
  throw new RefusedError('submodule_edits', message, {
    next: "commit them in the submodule, which 'git submodule update --init' must have checked out, or remove them",
    data: { paths: edited },
  })
}

export function hasSubmoduleCheckout({ status }: StoredContent): boolean {
  return status.differences.some(({ onDisk }) => isRepository(onDisk))
}

/** Says which submodule has work that would be lost with the workspace, if any has. */
export async function unsharedSubmodule(
  { open }: Workspace,
  { status }: StoredContent,
): Promise<string | undefined> {
  for (const { path, onDisk } of status.differences) {
    if (!isRepository(onDisk)) continue
    const checkout = checkoutAt(open.repository, path)
    if (checkout && !(await hasOwnWork(checkout))) continue
    return `the submodule '${pathText(path)}' has changes, or commits that no remote has`
  }
  return undefined
}

/** Whether a submodule, or one of its own, has anything that no remote has. */
async function hasOwnWork(checkout: Repository): Promise<boolean> {
  if ((await holdsUnsharedWork(checkout)) || (await keepsOwnCommit(checkout))) return true
  const nested = declaredSubmodules(checkout).flatMap((path) => checkoutAt(checkout, path) ?? [])
  return (await Promise.all(nested.map(hasOwnWork))).includes(true)
}

/** Whether HEAD or a tag keeps a commit that was made here. With a tag, it could pass for a fetched one. */
async function keepsOwnCommit(checkout: Repository): Promise<boolean> {
  if (!readHead(checkout).commit) return false
  const unpublished = await gitText(checkout, [
    'rev-list',
    'HEAD',
    '--tags',
    ...NOT_ON_A_REMOTE,
    '--',
  ])
  if (!unpublished) return false
  const args = ['reflog', 'show', '--no-show-signature', '--format=%H %gs', 'HEAD', '--']
  const madeHere = (await gitText(checkout, args)).match(/^\w+(?= (?!checkout:|clone:|reset:))/gm)
  return madeHere?.some((commit) => unpublished.includes(commit)) ?? false
}
