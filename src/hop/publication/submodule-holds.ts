// A commit whose gitlink names a commit that no remote has would break every recursive clone.
import { diffTrees } from '../../git/diff/tree-listing.js'
import { readCommit } from '../../git/objects/commits.js'
import { type GitChange, isGitlink } from '../../git/objects/entry.js'
import { hasObject } from '../../git/objects/objects.js'
import { leafAt, treeChanges } from '../../git/objects/trees.js'
import { fetchAndListTips } from '../../git/remotes/remote.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { shellWord } from '../../system/shell-word.js'
import { pathFromText, pathText } from '../../system/tree-path.js'
import { checkoutAt, declaredSubmodules } from '../checkout/files/submodules.js'
import { isPublished } from '../checkout/submodule-commits.js'
import type { Project } from '../project.js'
import { openWorktree } from '../workspaces/pool/pooled-worktree.js'
import type { Hold } from './push-holds.js'
import type { Outgoing } from './verdict.js'

const GITMODULES = pathFromText('.gitmodules')

/** The holds for the gitlinks that a push to a branch at `tip` would change. */
export async function submoduleHolds(
  project: Project,
  { commit, start }: Pick<Outgoing, 'commit' | 'start'>,
  tip: string | null,
  { asksRemote }: { asksRemote: boolean },
): Promise<Hold[]> {
  const { repository } = project
  const { tree } = await readCommit(repository, commit)
  if (!(await leafAt(repository, tree, GITMODULES))) return []
  const known = tip ?? start
  const from = known ? (await readCommit(repository, known)).tree : formatOfId(tree).emptyTree
  const workspaces = project.worktrees
    .all()
    .flatMap((row) => (row.attemptId ? (openWorktree(project, row)?.repository ?? []) : []))
  return holdsFor(
    [repository, ...workspaces],
    await treeChanges(repository, from, tree),
    asksRemote,
  )
}

/**
 * Looks for each new gitlink's commit in the submodules of `worktrees`. A workspace is never freed
 * while it has a commit that no remote does, so one that none of them has came from a remote.
 */
async function holdsFor(
  worktrees: readonly Repository[],
  changes: readonly GitChange[],
  asksRemote: boolean,
): Promise<Hold[]> {
  const holds: Hold[] = []
  for (const { path, before, after } of changes) {
    if (!after || !isGitlink(after)) continue
    const checkouts = worktrees.flatMap((worktree) => checkoutAt(worktree, path) ?? [])
    const has = await Promise.all(checkouts.map((checkout) => hasObject(checkout, after.oid)))
    const holders = checkouts.filter((_checkout, index) => has[index])
    const [holder] = holders
    if (!holder) continue
    // A submodule's own submodules come first, since they are to be pushed first.
    if (holders.some((checkout) => declaredSubmodules(checkout).length > 0)) {
      const isKnown = isGitlink(before) && (await hasObject(holder, before!.oid))
      const from = isKnown ? before!.oid : formatOfId(after.oid).emptyTree
      holds.push(...(await holdsFor(holders, await diffTrees(holder, from, after.oid), asksRemote)))
    }
    if (await isOnRemote(holders, after.oid, asksRemote)) continue
    const short = after.oid.slice(0, 12)
    holds.push([
      'submodule_unpublished',
      `the remote of the submodule '${pathText(path)}' lacks its commit '${short}'`,
      `git -C ${shellWord(holder.root)} push origin ${short}:refs/heads/BRANCH`,
    ])
  }
  return holds
}

async function isOnRemote(
  holders: readonly Repository[],
  commit: string,
  asksRemote: boolean,
): Promise<boolean> {
  for (const holder of holders) if (await isPublished(holder, commit)) return true
  return asksRemote && isPublished(holders[0]!, commit, await fetchAndListTips(holders[0]!))
}
