// Puts index entries back, under Git's own lock. Entries that did not change keep their stat data.
import { indexFile, readIndex } from '../../git/index/index-reader.js'
import { hasClash, spliceIndex } from '../../git/index/index-splice.js'
import { replaceIndex, writeIndex } from '../../git/index/replace-index.js'
import { awaitLock } from '../../git/repository/draft-lock.js'
import { CommandError, RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'

/** Refuses a locked index before any file is touched. */
export async function awaitFreeIndex({ repository }: Hyperion): Promise<void> {
  await awaitLock(`${indexFile(repository)}.lock`).catch(asIndexLocked)
}

/** Restores those of `paths` that are still as `saved` has them; what was staged since stays. */
export async function restoreIndex(
  { repository, warnings }: Hyperion,
  target: Snapshot,
  saved: Snapshot,
  paths: TreePath[],
): Promise<void> {
  if (paths.length === 0) return
  const writeDraft = (draft: string): boolean => {
    const index = readIndex(repository.gitDir)
    const stagedSince = new Set(saved.indexChanges(index))
    const wanted = paths.filter((path) => !stagedSince.has(path))
    if (wanted.length === 0) return false
    const restored = spliceIndex(index, target.index.select(wanted), wanted)
    if (hasClash(restored, wanted)) {
      warnings.push('the index was left as it is: other staged paths are in the way')
      return false
    }
    writeIndex(repository, draft, restored)
    return true
  }
  await replaceIndex(repository, 'hyperion', { writeDraft, durable: true }).catch(asIndexLocked)
}

/** Hyperion's manual has a code of its own for this lock. */
function asIndexLocked(error: CommandError): never {
  throw error.code === 'git_locked' ? new RefusedError('index_locked', error.message, error) : error
}
