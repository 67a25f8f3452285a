import { CommandError } from '../../system/errors.js'

/** Each way in which a checkpoint can be unusable. */
export type Reason =
  | 'promoted'
  | 'journal_missing'
  | 'journal_damaged'
  | 'manifest_missing'
  | 'manifest_damaged'
  | 'base_missing'
  | 'base_damaged'
  | 'backup_missing'
  | 'backup_damaged'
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

/** A stored file that is absent, or is not what was written. */
export function lostFile(
  part: 'journal' | 'manifest' | 'base',
  file: string,
  found: unknown,
): CommandError {
  const state = found === undefined ? 'missing' : 'damaged'
  return damaged(`${part}_${state}`, `the ${part} '${file}' is ${state}`, { file })
}
