import type { Hyperion } from '../context.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import { restore, type Restored } from './restore.js'
import { intersectScopes, changesUntil, namedPaths } from '../restore/scopes.js'
import { openCheckpoint, type Selector } from '../select.js'
import type { RedoOptions } from './redo.js'

export interface RollbackOptions extends RedoOptions, Selector {
  /** Restores only these paths, each taken literally and relative to the caller's directory. */
  paths?: string[]
  /** Undoes only what changed between the checkpoint and this later one. */
  until?: string
}

export async function rollback(
  hyperion: Hyperion,
  options: RollbackOptions = {},
): Promise<Restored> {
  const { id, until, filesOnly, dryRun, session, paths } = options
  if (dryRun) reportInterrupted(hyperion)
  else await finishInterrupted(hyperion)
  const target = openCheckpoint(hyperion, { id, session }).snapshot
  const named = paths && namedPaths(hyperion, target, paths)
  const between =
    until === undefined
      ? undefined
      : changesUntil(hyperion, target, openCheckpoint(hyperion, { id: until, session }).snapshot)
  const scope = named && between ? intersectScopes(named, between) : (named ?? between)
  return restore(hyperion, { kind: 'rollback', target, scope, filesOnly, dryRun })
}
