import { CommandError } from '../../system/errors.js'
import { isWithin } from '../../system/tree-path.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import type { LeftReason } from '../left-paths.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import { restore, type Restored } from './restore.js'
import type { Scope } from '../restore/scopes.js'
import { openCheckpoint } from '../select.js'

export interface RedoOptions {
  /** Restores the files, and leaves HEAD and the index alone. */
  filesOnly?: boolean
  dryRun?: boolean
}

/**
 * Takes back the rollback that saved the checkpoint `saved`: by default, the newest that has not
 * been taken back yet. Other paths stay as they are.
 */
export async function redo(
  hyperion: Hyperion,
  options: RedoOptions = {},
  saved?: string,
): Promise<Restored> {
  if (options.dryRun) reportInterrupted(hyperion)
  const finished = options.dryRun ? undefined : await finishInterrupted(hyperion)
  // Whoever asks again after an interrupted redo means that one, not the rollback before it.
  if (finished?.kind === 'redo') return nothingRestored(finished.target, finished.saved)
  const { checkpoints, asideFolder } = hyperion.store
  const row = saved ? checkpoints.byId(saved) : checkpoints.newestUndoable()
  if (!row) return nothingToRedo()
  const undo = checkpoints.read(row.id, 'undo')
  const [files, staged] = [new Set(undo.paths), new Set(undo.indexPaths)]
  const scope: Scope = {
    hasFile: (path) => files.has(path) || undo.moves.some((move) => isWithin(path, move.path)),
    hasStaged: (path) => staged.has(path),
  }
  // If a repository that was moved aside has been taken from there, its files still have backups.
  const moves = undo.moves.filter(
    ({ direction, parked }) => direction === 'out' || statPath(asideFolder, parked),
  )
  const target = openCheckpoint(hyperion, { id: row.id }).snapshot
  // Whoever closes a database and asks again means this rollback, not the one before it.
  const markRedone = (left: LeftReason[]): void => {
    if (!left.includes('in_use')) checkpoints.markRedone(row.id)
  }
  const restored = await restore(hyperion, {
    ...options,
    kind: 'redo',
    target,
    scope,
    moves,
    onRecord: (_, left) => markRedone([...left.values()]),
  })
  const { savedAs, left = [] } = restored
  if (!savedAs && !options.dryRun) markRedone(left.map(({ reason }) => reason))
  return restored
}

export function nothingRestored(checkpointId: string, savedAs: string | null = null): Restored {
  const unchanged = { ...summarize([]), staged: [], unprotected: [], dropped: [], movedAside: [] }
  return { checkpointId, savedAs, ...unchanged }
}

export function nothingToRedo(): never {
  throw new CommandError('nothing_to_redo', 'there is no rollback to take back', {
    next: "see 'git hyperion list' for the states that are saved",
  })
}
