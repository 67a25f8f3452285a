// A forgotten state keeps its record, but `gc --forget` has let Git drop its content.
import { CommandError } from '../../system/errors.js'
import type { Database } from '../../system/sqlite.js'
import type { Audit } from './audit.js'
import type { State } from './state-format.js'
import type { States } from './states.js'

export class ForgottenStates {
  constructor(
    private readonly database: Database,
    private readonly states: States,
    private readonly audit: Audit,
  ) {}

  has({ id }: State): boolean {
    return this.database.get('SELECT 1 FROM forgotten WHERE state_id = ?', id) !== undefined
  }

  /** Returns the state, unless its content is forgotten. */
  requireContent(state: State): State {
    if (!this.has(state)) return state
    const message = `the content of '${state.id}' was dropped by 'git hop gc --forget'`
    throw new CommandError('state_forgotten', message, {
      next: `see its record with 'git hop state ${state.id}', or start anew with 'git hop begin'`,
    })
  }

  /** The tree to show for a state. A forgotten one shows no change from its base. */
  shownTreeOf(state: State): string {
    return this.has(state) ? this.states.get(state.baseId!).tree : state.tree
  }

  /**
   * Marks the states of cancelled and failed attempts that hold no workspace and wait for no
   * review, except the proposals that landed or went to a branch. Returns the newly marked ids.
   */
  addAbandoned(): string[] {
    const sql = `INSERT OR IGNORE INTO forgotten
    SELECT states.id FROM attempts JOIN states ON attempt_id = attempts.id
    WHERE status IN ('cancelled', 'failed') AND kind != 'accepted'
      AND NOT EXISTS (SELECT 1 FROM trees WHERE trees.attempt_id = attempts.id)
      AND NOT EXISTS (SELECT 1 FROM edges WHERE target_id = states.id AND type = 'lands')
      AND NOT EXISTS (SELECT 1 FROM reviews WHERE reviews.attempt_id = attempts.id)
      AND NOT EXISTS (SELECT 1 FROM branched WHERE state_id = states.id)
    RETURNING state_id AS id`
    return this.database.transaction(() => {
      const ids = this.database.all<{ id: string }>(sql).map(({ id }) => id)
      for (const id of ids) this.audit.add('state.forgotten', id)
      return ids
    })
  }
}
