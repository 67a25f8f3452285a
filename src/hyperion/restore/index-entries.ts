// Puts index entries back, under Git's own lock. Entries that did not change keep their stat data.
import { existsSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { indexFile, readIndex } from '../../git/index/index-reader.js'
import { hasClash, spliceIndex } from '../../git/index/index-splice.js'
import { clearOwnLock, draftOf, lockWithDraft } from '../../git/index/lock-file.js'
import { syncPath } from '../../system/durable.js'
import { RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'

// An editor's background `git status` holds the lock for a moment.
const PATIENCE_MS = 2000

export async function awaitFreeIndex(
  { repository }: Hyperion,
  deadline = Date.now() + PATIENCE_MS,
): Promise<void> {
  const file = indexFile(repository)
  clearOwnLock(file, 'hyperion')
  for (; existsSync(`${file}.lock`) || Date.now() > deadline; await sleep(10)) {
    if (Date.now() <= deadline) continue
    throw new RefusedError('index_locked', `another Git process holds '${file}.lock'`, {
      next: 'let it finish, or remove that file if none is running; then run the command again',
    })
  }
}

/** Restores those of `paths` that are still as `saved` has them; what was staged since stays. */
export async function restoreIndex(
  hyperion: Hyperion,
  target: Snapshot,
  saved: Snapshot,
  paths: TreePath[],
): Promise<void> {
  if (paths.length === 0) return
  const { gitDir } = hyperion.repository
  const file = indexFile({ gitDir })
  const draft = draftOf(file, 'hyperion')
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    await awaitFreeIndex(hyperion, deadline)
    const index = readIndex(gitDir)
    const stagedSince = new Set(saved.indexChanges(index))
    const wanted = paths.filter((path) => !stagedSince.has(path))
    if (wanted.length === 0) return
    const restored = spliceIndex(index, target.index.select(wanted), wanted)
    if (hasClash(restored, wanted)) {
      return void hyperion.warnings.push(
        'the index was left as it is: other staged paths are in the way',
      )
    }
    try {
      const mode = statSync(file, { throwIfNoEntry: false })?.mode
      writeFileSync(draft, restored.bytes, { mode, flush: true })
      // A newer time would make Git trust stat data that it now knows to be racy.
      if (index.mtimeMs) utimesSync(draft, new Date(), Math.floor(index.mtimeMs / 1000))
      const lock = lockWithDraft(file, 'hyperion')
      if (!lock || readIndex(gitDir) !== index) continue
      lock.commit()
      return syncPath(gitDir)
    } finally {
      clearOwnLock(file, 'hyperion')
    }
  }
}
