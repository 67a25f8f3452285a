// A lineage is a branch's line of accepted states. This also records which accepted state is
// checked out in the root. Changes to either need the acceptance lock.
import { RaceError } from '../../system/errors.js'
import type { Database } from '../../system/sqlite.js'
import type { State } from './state-format.js'
import type { States } from './states.js'

export const ACCEPTED_REF = 'refs/hop/accepted'

export interface Lineage {
  /** A full ref name. */
  branch: string
  head: State
  /** The newest state of the line that the branch is known to hold. */
  onBranch: State
}

/** Whether the branch has yet to receive the accepted head. */
export function isBehind(lineage: Lineage | undefined): boolean {
  return lineage?.head.id !== lineage?.onBranch.id
}

export class Lineages {
  constructor(
    private readonly database: Database,
    private readonly states: States,
  ) {}

  /** Undefined for a branch that Hop has not seen, and for none, as when HEAD is detached. */
  get(branch?: string | null): Lineage | undefined {
    if (!branch) return undefined
    const sql = 'SELECT head_id AS head, received_id AS onBranch FROM lineages WHERE branch = ?'
    const row = this.database.get<{ head: string; onBranch: string }>(sql, branch)
    if (!row) return undefined
    return { branch, head: this.states.get(row.head), onBranch: this.states.get(row.onBranch) }
  }

  /** The lineage of the state whose files are in the root. */
  inRoot(): Lineage | undefined {
    return this.get(this.checkedOut()?.branch)
  }

  /** The accepted states that the branch does not hold yet, oldest first. */
  notOnBranch({ head, onBranch }: Lineage): State[] {
    const states: State[] = []
    for (let state = head; state.id !== onBranch.id; state = this.states.get(state.baseId!)) {
      states.push(state)
    }
    return states.reverse()
  }

  /** The branches that have yet to receive something that was accepted for them. */
  branchesBehind(): string[] {
    const sql =
      'SELECT branch FROM lineages WHERE head_id != received_id UNION SELECT branch FROM owed'
    return this.database.all<{ branch: string }>(sql).map(({ branch }) => branch)
  }

  /** Compare-and-swap: makes `state` the head, which must still be its base. */
  advanceHead(state: State): void {
    const { id, branch, baseId } = state
    const swap = 'UPDATE lineages SET head_id = ? WHERE branch = ? AND head_id = ?'
    const changed = baseId
      ? this.database.run(swap, id, branch, baseId)
      : this.database.run('INSERT OR IGNORE INTO lineages VALUES (?, ?, ?)', branch, id, id)
    if (changed) return
    throw new RaceError('head_moved', 'the accepted head moved', { next: 'run the command again' })
  }

  setOnBranch({ id, branch }: State): void {
    this.database.run('UPDATE lineages SET received_id = ? WHERE branch = ?', id, branch)
  }

  /** The accepted state whose files are in the root. */
  checkedOut(): State | undefined {
    return this.states.select('WHERE id = (SELECT state_id FROM marker)')[0]
  }

  setCheckedOut({ id }: State): void {
    this.database.run(
      'INSERT INTO marker (only, state_id) VALUES (1, ?) ON CONFLICT DO UPDATE SET state_id = excluded.state_id',
      id,
    )
  }

  /** The state whose files Hop last wrote into the root, if the branch has not followed since. */
  unprojected(): State | undefined {
    return this.states.select('WHERE id = (SELECT unprojected_id FROM marker)')[0]
  }

  setUnprojected(id: string | null): void {
    this.database.run('UPDATE marker SET unprojected_id = ?', id)
  }

  isHead(id: string): boolean {
    return this.database.get('SELECT 1 FROM lineages WHERE head_id = ?', id) !== undefined
  }
}
