// Questions about the real index, and drafts of its next version. Git does both: it alone writes
// split and sparse indexes, and keeps every flag and extension.
import { copyFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { syncTogether } from '../system/durable.js'
import { Recent } from '../system/recent.js'
import { stampOf } from '../system/stamp.js'
import type { TreePath } from '../system/tree-path.js'
import { clearOwnLock, draftOf, type LockOwner } from './lock-file.js'
import type { Repository } from './repository.js'
import { git, gitRecords, nulTerminated } from './run.js'
import { indexInfo } from './scratch-index.js'
import type { TreeEdit } from './trees.js'

// Git matches every entry against every pathspec, so past this a whole refresh is cheaper.
const MOST_PATHSPECS = 50

const answers = new Recent<TreePath[]>(16)

export function indexFile({ gitDir }: Repository): string {
  return join(gitDir, 'index')
}

/** The paths at which the index differs from `tree`. Asked again, it starts no process. */
export async function stagedPaths(repository: Repository, tree: string): Promise<TreePath[]> {
  const file = indexFile(repository)
  const key = [file, stampOf(file), tree].join()
  const options = ['--cached', '--ita-invisible-in-index', '--ignore-submodules=none']
  const args = ['diff-index', ...options, '--name-only', '-z', tree, '--']
  return answers.set(key, answers.peek(key) ?? (await gitRecords(repository, args)))
}

export interface IndexEdits {
  edits: readonly TreeEdit[]
  skipWorktree: readonly TreePath[]
  assumeUnchanged: readonly TreePath[]
}

/**
 * Writes the draft for `lockWithDraft`: the index with these edits, and stat data for the edited
 * files. Returns the stamp of the index that it was made from.
 */
export async function draftIndex(
  repository: Repository,
  owner: LockOwner,
  { edits, skipWorktree, assumeUnchanged }: IndexEdits,
): Promise<string> {
  const file = indexFile(repository)
  const draft = draftOf(file, owner)
  clearOwnLock(file, owner)
  rmSync(`${draft}.lock`, { force: true })
  const stamp = stampOf(file)
  if (stamp) {
    // Git tells racy entries by the index's own time, so the copy must not look newer.
    const written = Math.floor(statSync(file).mtimeMs - 1) / 1000
    copyFileSync(file, draft)
    utimesSync(draft, written, written)
  }
  const run = async (args: string[], records: readonly string[]): Promise<void> => {
    if (records.length === 0) return
    const env = { GIT_INDEX_FILE: draft, GIT_LITERAL_PATHSPECS: '1' }
    await git(repository, args, { input: nulTerminated(records), env, starts: 'filters' })
  }
  const removals = edits.filter(({ after }) => !after)
  const additions = edits.filter(({ after }) => after)
  // Git 2.39 corrupts a sparse index when it is given a path inside a sparse directory.
  const updateIndex = ['-c', 'index.sparse=false', 'update-index', '-z']
  await run(
    [...updateIndex, '--index-info'],
    [...removals, ...additions].map(({ path, after }) => indexInfo(path, after)),
  )
  await run([...updateIndex, '--skip-worktree', '--stdin'], skipWorktree)
  const offDisk = new Set(skipWorktree)
  const written = additions.map(({ path }) => path).filter((path) => !offDisk.has(path))
  await run(
    ['add', '--refresh', '--sparse', '--pathspec-file-nul', '--pathspec-from-file=-'],
    written.length > MOST_PATHSPECS ? ['.'] : written,
  )
  await run([...updateIndex, '--assume-unchanged', '--stdin'], assumeUnchanged)
  await syncTogether([draft])
  return stamp
}
