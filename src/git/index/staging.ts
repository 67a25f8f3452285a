// A worktree's whole index, as a tree and from one.
import { existsSync, linkSync } from 'node:fs'
import { RefusedError } from '../../system/errors.js'
import { indexFile } from './index-reader.js'
import { clearOwnLock, lockWithDraft, startDraft } from './lock-file.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText } from '../repository/run.js'

/** The tree that the index holds; undefined if it has conflicts, or is locked. */
export async function stagedTree(worktree: Repository): Promise<string | undefined> {
  return withIndexDraft(worktree, async (draft) => {
    if (existsSync(`${indexFile(worktree)}.lock`)) return undefined
    const options = { env: { GIT_INDEX_FILE: draft }, expect: [128] }
    return (await gitText(worktree, ['write-tree'], options)) || undefined
  })
}

/** Makes the index hold `tree`, and leaves the files alone. `amend` may change the draft further. */
export async function stageTree(
  worktree: Repository,
  tree: string,
  amend?: (draft: string) => Promise<void>,
): Promise<void> {
  await withIndexDraft(worktree, async (draft) => {
    const env = { GIT_INDEX_FILE: draft }
    await git(worktree, ['read-tree', '--reset', '--no-recurse-submodules', tree], { env })
    await amend?.(draft)
    const lock = lockWithDraft(indexFile(worktree), 'hop')
    if (!lock) throw indexLocked(indexFile(worktree))
    lock.commit()
  })
}

export function indexLocked(index: string): RefusedError {
  return new RefusedError('git_locked', `'${index}.lock' exists`, {
    next: 'wait for the Git command that is running there; if none is, remove that file',
  })
}

/** Git works on a draft, since a lock that it left on the index could not be proven ours. */
async function withIndexDraft<T>(
  worktree: Repository,
  use: (draft: string) => Promise<T>,
): Promise<T> {
  const file = indexFile(worktree)
  const draft = startDraft(file, 'hop')
  // Git replaces an index, and never edits it.
  linkSync(file, draft)
  try {
    return await use(draft)
  } finally {
    clearOwnLock(file, 'hop')
  }
}
