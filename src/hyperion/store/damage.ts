import { CommandError } from '../../system/errors.js'

/** Each way in which a checkpoint can be unusable. */
export type Reason =
  | 'promoted'
  | 'manifest_missing'
  | 'manifest_damaged'
  | 'base_missing'
  | 'base_damaged'
  | 'backup_missing'
  | 'backup_damaged'
  | 'backup_dropped'
  | 'memory_only'
  | 'workspace_moved'
  | 'not_recorded'
  | 'format_too_new'

export function damaged(reason: Reason, message: string, data?: unknown): CommandError {
  return new CommandError(reason, message, {
    next: "nothing was changed; run 'git hyperion recover' to see which checkpoints are whole",
    data,
  })
}

/** Runs `action`, but gives undefined if it meets a missing or damaged manifest or base. */
export function unlessDamaged<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch (error) {
    if (error instanceof CommandError && /^(manifest|base)_/.test(error.code)) return undefined
    throw error
  }
}
