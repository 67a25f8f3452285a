import {
  type Changes,
  compareWithWorktree,
  recordDirty,
  summarize,
  unprotectedIn,
} from '../changes.js'
import type { Hyperion } from '../context.js'
import { describeLeft, listLeft, unreadableIn } from '../left-paths.js'
import { reportInterrupted } from '../restore/interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'

export type { Changes }

export interface Status extends Changes {
  checkpointId: string
  /** Untracked files above the size limit that have changed. No rollback touches them. */
  unprotected: string[]
}

export async function status(hyperion: Hyperion, selector: Selector = {}): Promise<Status> {
  const { snapshot } = openCheckpoint(hyperion, selector)
  const { changes } = await compareWithWorktree(hyperion, snapshot)
  const unknown = unreadableIn(hyperion.worktree().statCache)
  for (const { path, before } of changes)
    if (before?.kind === 'unreadable' && !unknown.has(path)) unknown.set(path, 'not_saved')
  hyperion.warnings.push(...describeLeft(listLeft(unknown), 'may have changed'))
  const summary = summarize(changes)
  const isInterrupted = reportInterrupted(hyperion)
  if (!isInterrupted) recordDirty(hyperion, snapshot.id, summary)
  return { checkpointId: snapshot.id, ...summary, unprotected: unprotectedIn(changes) }
}
