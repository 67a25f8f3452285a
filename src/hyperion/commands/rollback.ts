import { CommandError, UsageError } from '../../system/errors.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import { restore, type Restored } from '../restore/restore.js'
import { both, changesUntil, namedPaths } from '../restore/scopes.js'
import { lastTurns, openCheckpoint, type Selector } from '../select.js'
import type { RedoOptions } from './redo.js'
import { compareWithTree } from './status.js'

export interface RollbackOptions extends RedoOptions, Selector {
  /** Only these, each taken literally, from the caller's directory. */
  paths?: string[]
  /** Undoes only what changed between the checkpoint and this later one. */
  until?: string
  /** Picks the two checkpoints around the last agent turn. */
  lastTurn?: boolean
}

export async function rollback(
  hyperion: Hyperion,
  options: RollbackOptions = {},
): Promise<Restored> {
  const { filesOnly, dryRun, session, paths } = options
  if (options.lastTurn && (options.id ?? options.until) !== undefined) {
    throw new UsageError(
      'usage',
      'the last turn and a named checkpoint cannot both be rolled back',
      {
        next: 'give one or the other',
      },
    )
  }
  if (dryRun) reportInterrupted(hyperion)
  else await finishInterrupted(hyperion)
  const { id, until } = options.lastTurn ? await lastTurn(hyperion, session) : options
  const target = openCheckpoint(hyperion, { id, session }).snapshot
  const named = paths && namedPaths(hyperion, target, paths)
  const between =
    until === undefined
      ? undefined
      : changesUntil(hyperion, target, openCheckpoint(hyperion, { id: until, session }).snapshot)
  const scope = named && between ? both(named, between) : (named ?? between)
  return restore(hyperion, { kind: 'rollback', target, scope, filesOnly, dryRun })
}

async function lastTurn(
  hyperion: Hyperion,
  session?: string,
): Promise<{ id: string; until?: string }> {
  const [newest, before] = lastTurns(hyperion, session)
  if (!newest) {
    throw new CommandError('unknown_checkpoint', 'no agent turn is on record', {
      next: "record turns with 'git hyperion hooks install --agent NAME'",
    })
  }
  // An agent that is asked to undo its last turn has just begun another, in which nothing changed.
  const start = openCheckpoint(hyperion, { id: newest.start }).snapshot
  const isIdle =
    before && !newest.end && (await compareWithTree(hyperion, start)).changes.length === 0
  const turn = isIdle ? before : newest
  return { id: turn.start, until: turn.end }
}
