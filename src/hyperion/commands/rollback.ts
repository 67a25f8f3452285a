import { CommandError, RefusedError, UsageError } from '../../system/errors.js'
import { compareWithWorktree } from '../changes.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import { restore, type Restored } from './restore.js'
import { intersectScopes, changesUntil, namedPaths } from '../restore/scopes.js'
import { openCheckpoint, type Selector } from '../select.js'
import { endOfTurn } from '../turns.js'
import type { RedoOptions } from './redo.js'

export interface RollbackOptions extends RedoOptions, Selector {
  /** Restores only these paths, each taken literally and relative to the caller's directory. */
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
    const message = 'the last turn and a named checkpoint cannot both be rolled back'
    throw new UsageError('usage', message, { next: 'give one or the other' })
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
  const scope = named && between ? intersectScopes(named, between) : (named ?? between)
  return restore(hyperion, { kind: 'rollback', target, scope, filesOnly, dryRun })
}

async function lastTurn(hyperion: Hyperion, session?: string): Promise<RollbackOptions> {
  const { checkpoints } = hyperion.store
  const [newest, before] = checkpoints.lastTurns(session)
  if (!newest) {
    throw new CommandError('unknown_checkpoint', 'no agent turn is on record', {
      next: "record turns with 'git hyperion hooks install --agent NAME'",
    })
  }
  // An agent that is asked to undo its last turn has just begun another, in which nothing changed.
  const isUnderWay = !newest.lacksTurnStart && !endOfTurn(checkpoints, newest)
  const start = before && isUnderWay && openCheckpoint(hyperion, { id: newest.id }).snapshot
  const isIdle = start && (await compareWithWorktree(hyperion, start)).changes.length === 0
  const turn = isIdle ? before : newest
  if (!turn.lacksTurnStart) return { id: turn.id, until: endOfTurn(checkpoints, turn) }
  const message = 'the start of the last turn was not recorded, so what it changed is not known'
  throw new RefusedError('turn_not_recorded', message, {
    next: "pick an earlier checkpoint from 'git hyperion list', see what differs with 'git hyperion diff ID', then run 'git hyperion rollback ID -- PATH…'",
  })
}
