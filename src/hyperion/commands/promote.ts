import { stopIfCancelled } from '../../system/command-scope.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { release } from '../retention/free-backups.js'
import { findCheckpoint, openCheckpoint, type Selector } from '../select.js'

interface PromoteOptions extends Selector {
  /** Exports the patch first. If that fails, nothing is promoted. */
  exportPatch?: boolean
  binary?: boolean
}

/** Keeps the worktree as it is, and frees the checkpoint's backups. Its record stays, for audit. */
export async function promote(
  hyperion: Hyperion,
  options: PromoteOptions = {},
): Promise<{ checkpointId: string; patch: string | null }> {
  await finishInterrupted(hyperion)
  const { row } = openCheckpoint(hyperion, options)
  const patcher = options.exportPatch ? await import('./patch.js') : undefined
  const patch = (await patcher?.exportPatch(hyperion, { ...options, id: row.id })) ?? null
  stopIfCancelled()
  await release(hyperion, [row], 'promote')
  return { checkpointId: row.id, patch }
}

/** Deletes a checkpoint with its record, damaged or not. */
export async function discard(
  hyperion: Hyperion,
  selector: Selector,
): Promise<{ checkpointId: string }> {
  await finishInterrupted(hyperion)
  const row = findCheckpoint(hyperion, selector)
  stopIfCancelled()
  await release(hyperion, [row], 'forget')
  return { checkpointId: row.id }
}
