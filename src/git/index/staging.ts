// A worktree's whole index, as a tree and from one.
import { existsSync } from 'node:fs'
import { copyKeepingTime } from '../repository/draft-lock.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText } from '../repository/run.js'
import { indexFile } from './index-reader.js'
import { clearOwnLock, startDraft } from './index-lock.js'
import { replaceIndex } from './replace-index.js'

/** The tree that the index holds; undefined if it has conflicts, or is locked. */
export async function stagedTree(worktree: Repository): Promise<string | undefined> {
  const file = indexFile(worktree)
  // `git write-tree` locks and rewrites the index that it is given, so it gets a copy.
  const env = { GIT_INDEX_FILE: startDraft(file, 'hop') }
  if (existsSync(`${file}.lock`)) return undefined
  try {
    copyKeepingTime(file, env.GIT_INDEX_FILE)
    return (await gitText(worktree, ['write-tree'], { env, expect: [128] })) || undefined
  } finally {
    clearOwnLock(file, 'hop')
  }
}

/** Makes the index hold `tree`, and leaves the files alone. `amend` may change the draft further. */
export function stageTree(
  worktree: Repository,
  tree: string,
  amend?: (draft: string) => Promise<void>,
): Promise<void> {
  return replaceIndex(worktree, 'hop', {
    writeDraft: async (draft) => {
      copyKeepingTime(indexFile(worktree), draft)
      const env = { GIT_INDEX_FILE: draft }
      await git(worktree, ['read-tree', '--reset', '--no-recurse-submodules', tree], { env })
      await amend?.(draft)
    },
  })
}
