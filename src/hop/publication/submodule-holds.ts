// A commit whose gitlink names a commit that no remote has would break every recursive clone.
import { readCommit } from '../../git/objects/commits.js'
import { isGitlink } from '../../git/objects/entry.js'
import { hasObject } from '../../git/objects/objects.js'
import { leafAt, treeChanges } from '../../git/objects/trees.js'
import { fetchAndListTips } from '../../git/remotes/remote.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { shellWord } from '../../system/shell-word.js'
import { pathFromText, pathText, type TreePath } from '../../system/tree-path.js'
import { checkoutAt } from '../checkout/files/submodules.js'
import { isPublished } from '../checkout/submodule-commits.js'
import type { Project } from '../project.js'
import { openWorktree } from '../workspaces/pool/pooled-worktree.js'
import type { Hold } from './push-holds.js'
import type { Outgoing } from './verdict.js'

const GITMODULES = pathFromText('.gitmodules')

/** The holds for the gitlinks that a push to a branch at `tip` would change. */
export async function submoduleHolds(
  project: Project,
  { commit, start }: Outgoing,
  tip: string | null,
  { asksRemote }: { asksRemote: boolean },
): Promise<Hold[]> {
  const { repository } = project
  const { tree } = await readCommit(repository, commit)
  if (!(await leafAt(repository, tree, GITMODULES))) return []
  const known = tip ?? start
  const from = known ? (await readCommit(repository, known)).tree : formatOfId(tree).emptyTree
  const holds: Hold[] = []
  for (const { path, after } of await treeChanges(repository, from, tree)) {
    if (!after || !isGitlink(after)) continue
    const holder = await soleHolder(project, path, after.oid, asksRemote)
    if (!holder) continue
    const short = after.oid.slice(0, 12)
    holds.push([
      'submodule_unpublished',
      `the remote of the submodule '${pathText(path)}' lacks its commit '${short}'`,
      `git -C ${shellWord(holder.root)} push origin ${short}:refs/heads/BRANCH`,
    ])
  }
  return holds
}

/**
 * A checkout that has the commit, unless a remote has it too. A workspace is never freed while it
 * has a commit that no remote does, so one that no checkout has came from a remote.
 */
async function soleHolder(
  project: Project,
  path: TreePath,
  commit: string,
  asksRemote: boolean,
): Promise<Repository | undefined> {
  const workspaces = project.worktrees
    .all()
    .flatMap((row) => (row.attemptId ? (openWorktree(project, row)?.repository ?? []) : []))
  let holder: Repository | undefined
  for (const worktree of [project.repository, ...workspaces]) {
    const checkout = checkoutAt(worktree, path)
    if (!checkout || !(await hasObject(checkout, commit))) continue
    if (await isPublished(checkout, commit)) return undefined
    holder ??= checkout
  }
  if (!holder || !asksRemote) return holder
  return (await isPublished(holder, commit, await fetchAndListTips(holder))) ? undefined : holder
}
