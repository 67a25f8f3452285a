// Linked worktrees. Git makes them; what is a matter of one small file is done here.
import { existsSync, rmSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { writeDurably } from '../system/durable.js'
import { readIfPresent } from '../system/stamp.js'
import { type Location, repositoryAt } from './discovery.js'
import type { Repository } from './repository.js'
import { git, gitText } from './run.js'
import { WHOLE_INDEX } from './scratch-index.js'

/** Registers an empty, detached worktree. Git trips over another that is half registered. */
export async function addWorktree(from: Repository, path: string, commit: string): Promise<void> {
  // A relative path cannot bring back the folders of a repository that has just been deleted.
  const place = relative(from.root, path)
  await git(from, ['worktree', 'add', '--quiet', '--no-checkout', '--detach', '--', place, commit])
}

/** Writes a new worktree's files and index. */
export async function populateWorktree(worktree: Repository, tree: string): Promise<void> {
  const settings = [...WHOLE_INDEX, '-c', 'checkout.workers=0']
  const args = [...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree]
  await git(worktree, args, { starts: 'filters' })
}

/** Makes Git forget a worktree. Unlike `git worktree prune`, this touches no other. */
export function unregisterWorktree({ commonDir }: Location, name: string): void {
  rmSync(join(commonDir, 'worktrees', name), { recursive: true, force: true })
}

/** Whether the checkout at `path` and this repository's worktree `name` name each other. */
export function isLinked({ commonDir }: Location, name: string, path: string): boolean {
  const gitDir = join(commonDir, 'worktrees', name)
  const backLink = readIfPresent(join(gitDir, 'gitdir'))?.toString().trim() ?? ''
  return repositoryAt(path)?.gitDir === gitDir && resolve(gitDir, backLink) === join(path, '.git')
}

/** In a copied repository, `git worktree repair` would take over the original's worktree. */
export function relinkWorktree({ commonDir }: Location, name: string, path: string): void {
  const gitDir = join(commonDir, 'worktrees', name)
  writeDurably(join(gitDir, 'gitdir'), `${join(path, '.git')}\n`, { mode: 0o666 })
  writeDurably(join(path, '.git'), `gitdir: ${gitDir}\n`, { mode: 0o666 })
}

export function isWorktreeLocked({ commonDir }: Location, name: string): boolean {
  return existsSync(join(commonDir, 'worktrees', name, 'locked'))
}

/** Moves HEAD alone, leaving any branch that it was on where it is. */
export function detachHead({ gitDir }: Location, commit: string): void {
  writeDurably(join(gitDir, 'HEAD'), `${commit}\n`, { mode: 0o666, sync: false })
}

/** The tree that the index holds; undefined if it has conflicts. */
export async function stagedTree(worktree: Repository): Promise<string | undefined> {
  return (await gitText(worktree, ['write-tree'], { expect: [128] })) || undefined
}

/** Makes the index hold `tree`, and leaves the files alone. */
export async function stageTree(worktree: Repository, tree: string): Promise<void> {
  await git(worktree, ['read-tree', '--reset', '--no-recurse-submodules', tree])
}

/** Whether a checkout has changes, or commits that no remote has. */
export async function holdsUnsharedWork(checkout: Repository): Promise<boolean> {
  const answers = await Promise.all([
    gitText(checkout, ['status', '--porcelain', '--untracked-files=normal'], { starts: 'filters' }),
    gitText(checkout, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags']),
  ])
  return answers.some(Boolean)
}
