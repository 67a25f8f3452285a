// Keeps out of the way of Git commands that are running in the root.
import { setTimeout as sleep } from 'node:timers/promises'
import { indexFile } from '../../git/index/index-reader.js'
import { readHead } from '../../git/refs/read.js'
import type { Repository } from '../../git/repository/repository.js'
import { statStamp } from '../../system/read-file.js'
import { heldLock, requireNoLock, RootBusy } from './obstacles.js'

// An editor's `git status` holds the index for a moment. That is worth waiting out.
const LOCK_PATIENCE_MS = 250
const MAX_TRIES = 3

export async function waitForLocks(repository: Repository, branch: string): Promise<void> {
  const deadline = Date.now() + LOCK_PATIENCE_MS
  while (heldLock(repository, branch) && Date.now() < deadline) await sleep(10)
}

/**
 * Repeats `read` until no Git command ran beside it, or throws RootBusy. A switch or a pull writes
 * the files first, then the index and HEAD, so until it ends its files pass for the user's edits.
 */
export async function readWhileGitIsIdle<T>(
  repository: Repository,
  branch: string,
  read: () => Promise<T>,
): Promise<T> {
  const stamp = (): string =>
    JSON.stringify([statStamp(indexFile(repository)), readHead(repository)])
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const before = stamp()
    const result = await read()
    await waitForLocks(repository, branch)
    requireNoLock(repository, branch)
    if (stamp() === before) return result
  }
  throw new RootBusy('index_busy', 'the index keeps changing', 'wait for Git to end its work')
}
