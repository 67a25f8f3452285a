// Each branch's line of accepted states, and which of them is checked out in the root. Changes to
// these need the acceptance lock.
import { RaceError } from '../../system/errors.js'
import type { HopStore } from './open.js'
import type { State } from './state.js'
import { getState, selectStates } from './states.js'

export const ACCEPTED_REF = 'refs/hop/accepted'

export interface Lineage {
  /** A full ref name. */
  branch: string
  head: State
  /** The newest state of the line that the branch is known to hold. */
  onBranch: State
}

/** Undefined for a branch that Hop has not seen, and for none, as when HEAD is detached. */
export function readLineage(store: HopStore, branch?: string | null): Lineage | undefined {
  if (!branch) return undefined
  const sql = 'SELECT head_id AS head, received_id AS onBranch FROM lineages WHERE branch = ?'
  const row = store.database.get<{ head: string; onBranch: string }>(sql, branch)
  if (!row) return undefined
  return { branch, head: getState(store, row.head), onBranch: getState(store, row.onBranch) }
}

/** The lineage of the state whose files are in the root. */
export function lineageInRoot(store: HopStore): Lineage | undefined {
  return readLineage(store, readCheckedOut(store)?.branch)
}

/** Whether the branch has yet to receive the accepted head. */
export function isBehind(lineage: Lineage | undefined): boolean {
  return lineage?.head.id !== lineage?.onBranch.id
}

/** The accepted states that the branch does not hold yet, oldest first. */
export function notOnBranch(store: HopStore, { head, onBranch }: Lineage): State[] {
  const states: State[] = []
  for (let state = head; state.id !== onBranch.id; state = getState(store, state.baseId!)) {
    states.push(state)
  }
  return states.reverse()
}

/** The branches that have yet to receive something that was accepted for them. */
export function branchesBehind({ database }: HopStore): string[] {
  const sql =
    'SELECT branch FROM lineages WHERE head_id != received_id UNION SELECT branch FROM owed'
  return database.all<{ branch: string }>(sql).map(({ branch }) => branch)
}

/** Compare-and-swap: makes `state` the head, which must still be its base. */
export function advanceHead({ database }: HopStore, state: State): void {
  const { id, branch, baseId } = state
  const swap = 'UPDATE lineages SET head_id = ? WHERE branch = ? AND head_id = ?'
  const changed = baseId
    ? database.run(swap, id, branch, baseId)
    : database.run('INSERT OR IGNORE INTO lineages VALUES (?, ?, ?)', branch, id, id)
  if (changed) return
  throw new RaceError('head_moved', 'the accepted head moved', { next: 'run the command again' })
}

export function setOnBranch({ database }: HopStore, { id, branch }: State): void {
  database.run('UPDATE lineages SET received_id = ? WHERE branch = ?', id, branch)
}

/** The accepted state whose files are in the root. */
export function readCheckedOut(store: HopStore): State | undefined {
  return selectStates(store, 'WHERE id = (SELECT state_id FROM marker)')[0]
}

export function setCheckedOut({ database }: HopStore, { id }: State): void {
  database.run(
    'INSERT INTO marker (only, state_id) VALUES (1, ?) ON CONFLICT DO UPDATE SET state_id = excluded.state_id',
    id,
  )
}

/** The state whose files Hop last wrote into the root, if the branch has not followed since. */
export function readUnprojected(store: HopStore): State | undefined {
  return selectStates(store, 'WHERE id = (SELECT unprojected_id FROM marker)')[0]
}

export function setUnprojected({ database }: HopStore, id: string | null): void {
  database.run('UPDATE marker SET unprojected_id = ?', id)
}

export function isAcceptedHead({ database }: HopStore, id: string): boolean {
  return database.get('SELECT 1 FROM lineages WHERE head_id = ?', id) !== undefined
}
