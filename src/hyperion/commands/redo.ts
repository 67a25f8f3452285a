import { CommandError } from '../../system/errors.js'
import { isWithin } from '../../system/tree-path.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { rewriteTargetOf } from '../restore/backups.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import { restore, type Restored, type Scope, type Undo } from '../restore/restore.js'
import { openCheckpoint } from '../select.js'
import type { Hyperion } from '../session.js'

export interface RedoOptions {
  /** Restores the files, and leaves HEAD and the index alone. */
  filesOnly?: boolean
  dryRun?: boolean
}

/** Takes back the newest rollback that has not been taken back yet. Other paths stay as they are. */
export async function redo(hyperion: Hyperion, options: RedoOptions = {}): Promise<Restored> {
  const finished = options.dryRun
    ? void reportInterrupted(hyperion)
    : await finishInterrupted(hyperion)
  // Whoever asks again after an interrupted redo means that one, not the rollback before it.
  if (finished?.kind === 'redo') {
    const nothing = {
      created: [],
      modified: [],
      deleted: [],
      staged: [],
      unprotected: [],
      movedAside: [],
    }
    return { checkpointId: finished.target, savedAs: finished.saved, ...nothing }
  }
  const { db } = hyperion.store
  const row = db.get<{ id: string; undo: string }>(
    'SELECT id, undo FROM checkpoints WHERE undo IS NOT NULL ORDER BY seq DESC',
  )
  if (!row) return nothingToRedo()
  const undo = JSON.parse(row.undo) as Undo
  const [files, staged] = [new Set(undo.paths), new Set(undo.indexPaths)]
  const scope: Scope = {
    hasFile: (path) => files.has(path) || undo.moves.some((move) => isWithin(path, move.path)),
    hasStaged: (path) => staged.has(path),
  }
  // If a repository that was moved aside has been taken from there, its files still have backups.
  const moves = undo.moves.filter(
    ({ direction, parked }) =>
      direction === 'out' || statPath(rewriteTargetOf(hyperion).aside!, parked),
  )
  const target = openCheckpoint(hyperion, row).snapshot
  const restored = await restore(hyperion, { ...options, kind: 'redo', target, scope, moves })
  if (!restored.savedAs && !options.dryRun)
    db.run('UPDATE checkpoints SET undo = NULL WHERE id = ?', row.id)
  return restored
}

export function nothingToRedo(): never {
  throw new CommandError('nothing_to_redo', 'there is no rollback to take back', {
    next: "see 'git hyperion list' for the states that are saved",
  })
}
