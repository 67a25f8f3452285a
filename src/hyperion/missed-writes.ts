// A rollback that takes a watcher's word misses a write that raised no event. Once a scan has found
// that write, it shows as a file that is older than the rollback, and unlike what the rollback saved.
import { ancestorsOf, pathText, type TreePath } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import { type Change, hasContent, sameEntry } from '../worktree/files/entry.js'
import { statPath } from '../worktree/files/read-entry.js'
import type { Hyperion } from './context.js'
import { unlessDamaged } from './store/damage.js'

/** Warns of those of `changes` that the last rollback missed, until a checkpoint records them. */
export function warnOfMissedWrites(hyperion: Hyperion, changes: Change[]): void {
  const { store, warnings } = hyperion
  const rollback = changes.length > 0 ? store.checkpoints.newestUndoable() : undefined
  const missed = rollback && unlessDamaged(() => missedBy(hyperion, rollback.id, changes))
  if (!missed?.length) return
  const warning =
    `the rollback to ${rollback!.position} was incomplete: no watcher had reported the change to ` +
    `${quoteList(missed.map(pathText))}; run 'git hyperion rollback ${rollback!.position} -- PATH…'`
  if (!warnings.includes(warning)) warnings.push(warning)
}

function missedBy(
  { store, repository, worktree }: Hyperion,
  savedId: string,
  changes: Change[],
): TreePath[] {
  const saved = store.snapshotOf({ id: savedId })
  const { unscannedAt } = saved.manifest
  if (unscannedAt === undefined) return []
  // A rename sets a directory's ctime alone, and brings in files that keep their old times.
  const mayHaveMoved = (directory: TreePath): boolean => {
    const { ctimeMs = Infinity, mtimeMs = 0 } = statPath(repository.root, directory) ?? {}
    return ctimeMs >= unscannedAt && ctimeMs > mtimeMs
  }
  const isMissed = (path: TreePath): boolean => {
    const now = worktree().statCache.get(path)
    if (!hasContent(now) || now.ctimeMs >= unscannedAt || !hasContent(saved.get(path))) return false
    if (sameEntry(now, saved.get(path)) || ancestorsOf(path).some(mayHaveMoved)) return false
    return !sameEntry(now, store.snapshotOf(store.checkpoints.newestActive()!).get(path))
  }
  return changes.map(({ path }) => path).filter(isMissed)
}
