// The states of cancelled and failed attempts whose content Git may have dropped.
import { CommandError } from '../../system/errors.js'
import { audit } from './audit.js'
import type { HopStore } from './open.js'
import type { State } from './state.js'
import { getState } from './states.js'

export function isForgotten({ database }: HopStore, { id }: State): boolean {
  return database.get('SELECT 1 FROM forgotten WHERE state_id = ?', id) !== undefined
}

/** Returns the state, unless its content is forgotten. */
export function requireContent(store: HopStore, state: State): State {
  if (!isForgotten(store, state)) return state
  const message = `the content of '${state.id}' was dropped by 'git hop gc --forget'`
  throw new CommandError('state_forgotten', message, {
    next: `see its record with 'git hop state ${state.id}', or start anew with 'git hop begin'`,
  })
}

/** The tree to show for a state. A forgotten one shows no change from its base. */
export function shownTreeOf(store: HopStore, state: State): string {
  return isForgotten(store, state) ? getState(store, state.baseId!).tree : state.tree
}

/**
 * Marks the states of cancelled and failed attempts that hold no workspace, but for the proposals
 * that landed or went to a branch. Returns the ids of those that were not marked before.
 */
export function forgetAbandonedStates(store: HopStore): string[] {
  const sql = `INSERT OR IGNORE INTO forgotten
    SELECT states.id FROM attempts JOIN states ON attempt_id = attempts.id
    WHERE status IN ('cancelled', 'failed') AND kind != 'accepted'
      AND NOT EXISTS (SELECT 1 FROM trees WHERE trees.attempt_id = attempts.id)
      AND NOT EXISTS (SELECT 1 FROM edges WHERE target_id = states.id AND type = 'lands')
      AND NOT EXISTS (SELECT 1 FROM branched WHERE state_id = states.id)
    RETURNING state_id AS id`
  return store.database.transaction(() => {
    const ids = store.database.all<{ id: string }>(sql).map(({ id }) => id)
    for (const id of ids) audit(store, 'state.forgotten', id)
    return ids
  })
}
