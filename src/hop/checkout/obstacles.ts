// What can keep accepted states out of the root, each with its way out.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { indexFile } from '../../git/index/index-reader.js'
import { stagedPaths } from '../../git/index/index-update.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import type { Repository } from '../../git/repository/repository.js'
import { RefusedError, toCommandError } from '../../system/errors.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { State } from '../store/state-format.js'

/** How far the root has caught up with the accepted head. */
export interface Sync {
  /** `current`: there was nothing to do. */
  status: 'current' | 'synced' | 'blocked'
  reason?: string
  message?: string
  next?: string
  paths?: string[]
  /** The root is only busy, so a landing was accepted without it. */
  deferred?: true
}

/** A refusal that concerns only the root. Its `data` is a Sync. */
export class Blocked extends RefusedError {
  declare readonly data: Required<Omit<Sync, 'deferred'>>

  constructor(reason: string, message: string, next: string, paths: readonly string[] = []) {
    super(reason, message, { next, data: { status: 'blocked', reason, message, next, paths } })
  }
}

/** The user is doing something else in the root. `remedy` says how they can free it. */
export class RootBusy extends Blocked {
  constructor(
    reason: string,
    message: string,
    readonly remedy: string,
    paths?: readonly string[],
  ) {
    super(reason, message, `${remedy}, then run 'git hop sync'`, paths)
  }
}

export function lockedByGit(message: string): RootBusy {
  const remedy = 'wait for it to end (if none is running, remove that file)'
  return new RootBusy('git_locked', message, remedy)
}

/** Runs `action`, and returns what blocked it instead of throwing that. */
export async function obstacleTo(action: () => Promise<void>): Promise<Sync | undefined> {
  try {
    await action()
    return undefined
  } catch (error) {
    if (error instanceof Blocked) return error.data
    throw error
  }
}

/** Makes an obstacle of an error such as a full disk, so that work outside the root can go on. */
export function asObstacle(error: unknown): Blocked {
  if (error instanceof Blocked) return error
  const { code, message, next, data } = toCommandError(error)
  if (code === 'unexpected') throw error
  return new Blocked(code, message, next, (data as { paths?: string[] } | undefined)?.paths)
}

/** `describe` is given the paths, quoted. */
export function blockedAt(
  reason: string,
  paths: readonly TreePath[],
  describe: (list: string) => string,
  next: string,
): Blocked {
  const names = paths.map(pathText)
  return new Blocked(reason, describe(quoteList(names)), next, names)
}

export function requireNoOperation(repository: Repository): void {
  const operation = operationUnderWay(repository)
  if (!operation) return
  const stop = operation === 'bisect' ? 'git bisect reset' : `git ${operation} --abort`
  const message = `'git ${operation}' is under way in your checkout`
  throw new RootBusy('operation_under_way', message, `finish it or run '${stop}'`)
}

export function requireOnBranch(repository: Repository, branch: string): void {
  const { ref } = readHead(repository)
  if (ref === branch) return
  const name = branchName(branch)
  throw new RootBusy(
    ref ? 'other_branch' : 'detached_head',
    `your checkout is ${ref ? `on '${branchName(ref)}'` : 'detached'}, and not on '${name}'`,
    `run 'git switch ${name}'`,
  )
}

/** The index must hold the tree of one of `states`, the first being the branch's tip. */
export async function requireNothingStaged(
  repository: Repository,
  states: readonly State[],
): Promise<void> {
  let staged: TreePath[] | undefined
  for (const tree of new Set(states.map(({ tree }) => tree))) {
    const paths = await stagedPaths(repository, tree)
    if (paths.length === 0) return
    staged ??= paths
  }
  const paths = (staged ?? []).map(pathText)
  const message = `your checkout has staged changes to ${quoteList(paths)}`
  const remedy = "commit them, or unstage them with 'git reset'"
  throw new RootBusy('staged_changes', message, remedy, paths)
}

/** The first of Git's locks that is held and that the projection would need. */
export function heldLock(
  repository: Repository,
  branch: string,
  ownsIndex = false,
): string | undefined {
  const { gitDir, commonDir } = repository
  const files = [join(gitDir, 'HEAD'), join(commonDir, branch), join(commonDir, 'packed-refs')]
  if (!ownsIndex) files.unshift(indexFile(repository))
  return files.map((file) => `${file}.lock`).find((lock) => existsSync(lock))
}

export function requireNoLock(repository: Repository, branch: string, ownsIndex = false): void {
  const lock = heldLock(repository, branch, ownsIndex)
  if (lock) throw lockedByGit(`another Git command holds '${lock}'`)
}
