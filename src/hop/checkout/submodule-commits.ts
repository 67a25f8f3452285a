// A commit that an agent made in a submodule exists only in its workspace. It is copied into the
// user's checkout of that submodule, and from there to other worktrees until a remote has it.
import { join } from 'node:path'
import { diffTrees } from '../../git/diff/tree-listing.js'
import { readCommit } from '../../git/objects/commits.js'
import { isGitlink } from '../../git/objects/entry.js'
import { hasObject } from '../../git/objects/objects.js'
import { leafAt } from '../../git/objects/trees.js'
import { readHead, readRef } from '../../git/refs/read.js'
import { QUIET_FETCH } from '../../git/remotes/remote.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { git, gitText } from '../../git/repository/run.js'
import { tellUser } from '../../system/command-scope.js'
import { shellWord } from '../../system/shell-word.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { checkoutAt, declaredSubmodules } from './files/submodules.js'

/** In a worktree's submodule, this stands in for a remote that has the user's unpublished commits. */
const STAND_IN = 'hop-checkout'
/** Arguments for `rev-list`. */
export const NOT_ON_A_REMOTE = ['--not', `--exclude=${STAND_IN}/*`, '--remotes']

/**
 * Copies the commit that `from` is at into the user's checkout of that submodule, if there is one,
 * and pins it there. The same goes for the submodule's own submodules.
 */
export async function copyToCheckout(
  root: Repository,
  path: TreePath,
  from: Repository,
): Promise<void> {
  const [checkout, { commit }] = [checkoutAt(root, path), readHead(from)]
  if (!checkout || !commit || readRef(checkout, pinOf(commit))) return
  for (const inner of declaredSubmodules(from)) {
    const nested = checkoutAt(from, inner)
    if (nested) await copyToCheckout(checkout, inner, nested)
  }
  await fetchLocally(checkout, from, [`${commit}:${pinOf(commit)}`])
}

/**
 * Moves the user's submodules along with their gitlinks, as `git submodule update` would, but with
 * no fetch. One that is at another commit, or has edits in the way, is left as it is.
 */
export async function followGitlinks(root: Repository, from: string, to: string): Promise<void> {
  if (declaredSubmodules(root).length === 0) return
  for (const { path, before, after } of await diffTrees(root, from, to)) {
    const checkout = isGitlink(after) ? checkoutAt(root, path) : undefined
    const at = checkout && readHead(checkout).commit
    if (!checkout || at === after!.oid) continue
    const isFree = at === before?.oid && (await hasObject(checkout, after!.oid))
    if (isFree && (await detachAt(checkout, after!.oid))) {
      await followGitlinks(checkout, at!, after!.oid)
      continue
    }
    const name = pathText(path)
    tellUser(
      `the submodule '${name}' is not at its new commit: run 'git submodule update -- ${shellWord(name)}' in '${root.root}'`,
    )
  }
}

/** Checks out those of a worktree's submodules whose commit it could not fetch from a remote. */
export async function provideUnpublishedCommits(
  root: Repository,
  worktree: Repository,
  tree: string,
): Promise<void> {
  for (const path of declaredSubmodules(worktree)) {
    const source = checkoutAt(root, path)
    const gitlink = source && (await leafAt(root, tree, path))
    if (!source || !gitlink || !isGitlink(gitlink)) continue
    const { oid } = gitlink
    if (!readRef(source, pinOf(oid)) || (await isPublished(source, oid))) continue
    const checkout = checkoutAt(worktree, path) ?? (await initLike(source, worktree, path, oid))
    const refspecs = ['+refs/remotes/*:refs/remotes/*', `${oid}:refs/remotes/${STAND_IN}/${oid}`]
    await fetchLocally(checkout, source, refspecs)
    await detachAt(checkout, oid)
    await provideUnpublishedCommits(source, checkout, (await readCommit(source, oid)).tree)
  }
}

/** Whether a remote had the commit when it was last fetched, or `tips` have it. */
export async function isPublished(
  checkout: Repository,
  commit: string,
  tips: readonly string[] = [],
): Promise<boolean> {
  const input = tips.map((tip) => `^${tip}\n`).join('')
  const args = ['rev-list', '-1', '--ignore-missing', '--stdin', commit, ...NOT_ON_A_REMOTE, '--']
  return (await gitText(checkout, args, { input })) === ''
}

function pinOf(commit: string): string {
  return `refs/hop/commits/${commit}`
}

async function fetchLocally(to: Repository, from: Repository, refspecs: string[]): Promise<void> {
  const options = ['--no-recurse-submodules', '--no-prune', '--update-shallow']
  await git(to, ['fetch', ...QUIET_FETCH, ...options, '--', from.gitDir, ...refspecs])
}

/** Git refuses, and changes nothing, if that would overwrite an edit or an ignored file. */
async function detachAt(checkout: Repository, commit: string): Promise<boolean> {
  const args = ['checkout', '--quiet', '--no-overwrite-ignore', '--detach', commit]
  return (await git(checkout, args, { starts: 'filters', expect: [1, 128] })).exitCode === 0
}

/** Makes an empty repository at a submodule's path, with the origin of `source`. */
async function initLike(
  source: Repository,
  worktree: Repository,
  path: TreePath,
  commit: string,
): Promise<Repository> {
  const root = join(worktree.root, pathText(path))
  const fresh = { ...worktree, root, gitDir: join(root, '.git'), commonDir: join(root, '.git') }
  const env = { GIT_WORK_TREE: undefined }
  await git(fresh, ['init', '--quiet', `--object-format=${formatOfId(commit).name}`], { env })
  const url = await gitText(source, ['config', 'remote.origin.url'], { expect: [1] })
  if (url) await git(fresh, ['remote', 'add', '--', 'origin', url])
  return fresh
}
