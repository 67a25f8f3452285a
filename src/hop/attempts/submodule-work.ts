// A state holds only a submodule's commit id. Its files and commits live in the workspace.
import { holdsUnsharedWork } from '../../git/worktrees.js'
import { pathText } from '../../system/tree-path.js'
import { checkoutAt, isRepository } from '../checkout/files/submodules.js'
import type { StoredContent } from './save-work.js'
import type { Workspace } from './workspace.js'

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
    if (checkout && !(await holdsUnsharedWork(checkout))) continue
    return `the submodule '${pathText(path)}' has changes, or commits that no remote has`
  }
  return undefined
}
