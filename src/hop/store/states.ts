import { CommandError, requireFormat, UsageError } from '../../system/errors.js'
import { quoteList } from '../../system/wording.js'
import { audit } from './audit.js'
import type { HopStore } from './open.js'
import { type Proof, PROOF_VERSION } from './proof-format.js'
import {
  digestOf,
  type Edge,
  type EdgeType,
  PREFIXES,
  type State,
  type UnsavedState,
} from './state.js'

const COLUMNS = `states.id, states.kind, states.tree, states.commit_id AS "commit",
  states.base_id AS baseId, states.task_id AS taskId, states.attempt_id AS attemptId, states.agent,
  states.summary, states.branch, states.origin, states.created_at AS createdAt, states.digest`

/** For the store's own queries. `clauses` follows `FROM states`; `seq` is the order of creation. */
export function selectStates(
  { database }: HopStore,
  clauses: string,
  ...parameters: (string | number | null)[]
): State[] {
  return database.all<State>(`SELECT ${COLUMNS} FROM states ${clauses}`, ...parameters)
}

export function findState(store: HopStore, id: string | null | undefined): State | undefined {
  return selectStates(store, 'WHERE id = ?', id ?? null)[0]
}

export function getState(store: HopStore, id: string): State {
  const state = findState(store, id)
  if (!state) throw unknownState(id)
  return state
}

/** Every state, or those of one task, oldest first. */
export function allStates(store: HopStore, taskId?: string): State[] {
  if (taskId === undefined) return selectStates(store, 'ORDER BY seq')
  return selectStates(store, 'WHERE task_id = ? ORDER BY seq', taskId)
}

export function countStates({ database }: HopStore): number {
  return database.get<{ count: number }>('SELECT count(*) AS count FROM states')!.count
}

/** A task's states, or a branch's accepted ones. With neither, all. */
export interface StateFilter {
  taskId?: string
  acceptedOn?: string
}

/** Newest first. A negative `limit` is none. */
export function newestStates(
  store: HopStore,
  limit: number,
  { taskId, acceptedOn }: StateFilter,
): State[] {
  const newest = 'ORDER BY seq DESC LIMIT ?'
  if (taskId) return selectStates(store, `WHERE task_id = ? ${newest}`, taskId, limit)
  if (!acceptedOn) return selectStates(store, newest, limit)
  return selectStates(store, `WHERE kind = 'accepted' AND branch = ? ${newest}`, acceptedOn, limit)
}

export function hasAcceptedState(store: HopStore): boolean {
  return selectStates(store, "WHERE kind = 'accepted' LIMIT 1").length > 0
}

/** Later states share a commit when they change nothing, or adopt it on another branch. */
export function firstStateWithCommit(store: HopStore, commit: string): State | undefined {
  return selectStates(store, 'WHERE commit_id = ? ORDER BY seq LIMIT 1', commit)[0]
}

/** Newest first. */
export function proposalsOf(store: HopStore, attemptId: string | null): State[] {
  const clauses = "WHERE attempt_id = ? AND kind = 'proposal' ORDER BY seq DESC"
  return selectStates(store, clauses, attemptId)
}

/** Call it in a transaction. The schema wants a state's proof and edges before the state. */
export function insertState(store: HopStore, { state, edges, proof }: UnsavedState): void {
  const { database } = store
  if (proof) database.run('INSERT INTO proofs VALUES (?, ?)', state.id, JSON.stringify(proof))
  for (const { type, target } of edges) {
    database.run('INSERT INTO edges VALUES (?, ?, ?)', state.id, type, target)
  }
  database.run(
    `INSERT INTO states (id, kind, tree, commit_id, base_id, task_id, attempt_id, agent, summary,
       branch, origin, created_at, digest)
     VALUES (:id, :kind, :tree, :commit, :baseId, :taskId, :attemptId, :agent, :summary,
       :branch, :origin, :createdAt, :digest)`,
    { ...state },
  )
  audit(store, `state.${state.kind}`, state.id, { digest: state.digest })
}

/** The state that a user means by any unique start of its id, with or without the letter. */
export function resolveState(store: HopStore, typed: string): State {
  const [, letter, digits] = /^([a-z]_)?([0-9a-f]*)$/.exec(typed.toLowerCase()) ?? []
  if (!letter && !digits) throw unknownState(typed)
  const prefixes = letter ? [letter.toUpperCase()] : Object.values(PREFIXES)
  const matches = prefixes.flatMap((prefix) =>
    selectStates(store, 'WHERE id >= ? AND id < ? LIMIT 5', prefix + digits, `${prefix}${digits}~`),
  )
  if (matches.length <= 1) return matches[0] ?? getState(store, typed)
  throw ambiguousId(typed, matches)
}

export function ambiguousId(typed: string, matches: readonly { id: string }[]): UsageError {
  const ids = matches.map(({ id }) => id)
  return new UsageError('ambiguous_id', `'${typed}' could be ${quoteList(ids)}`, {
    next: 'give more of the id',
  })
}

export function proofOf({ database }: HopStore, id: string): Proof | undefined {
  const row = database.get<{ body: string }>('SELECT body FROM proofs WHERE state_id = ?', id)
  if (!row) return undefined
  const proof = JSON.parse(row.body) as Proof
  requireFormat(proof.version, PROOF_VERSION, `the proof of ${id}`)
  return proof
}

/** How many paths a state's proof lists, and the first. It spares reading a long manifest. */
export function manifestSummary(
  { database }: HopStore,
  id: string,
): { count: number; first: string } {
  const sql = `SELECT json_array_length(body, '$.manifest') AS count,
    body ->> '$.manifest[0].path' AS first FROM proofs WHERE state_id = ?`
  return database.get(sql, id)!
}

/** The edges that lead to a state, each with the later state that it comes from. */
export function edgesTo({ database }: HopStore, id: string): { type: EdgeType; id: string }[] {
  return database.all('SELECT type, state_id AS id FROM edges WHERE target_id = ?', id)
}

export function edgesOf({ database }: HopStore, id: string): Edge[] {
  return database.all<Edge>('SELECT type, target_id AS target FROM edges WHERE state_id = ?', id)
}

/** The earlier state that the state `id` replays, or sets out to reconcile. */
export function edgeTarget(
  store: HopStore,
  id: string,
  type: 'replays' | 'reconciles',
): State | undefined {
  return findState(store, edgesOf(store, id).find((edge) => edge.type === type)?.target)
}

/** The states that have an edge of this type to `target`, oldest first. */
export function statesThat(store: HopStore, type: EdgeType, target: string): State[] {
  const clauses = `JOIN edges ON edges.state_id = states.id
    WHERE edges.target_id = ? AND edges.type = ? ORDER BY states.seq`
  return selectStates(store, clauses, target, type)
}

/** The proposal of its own attempt that a state lands. A reconciliation lands others' too. */
export function proposalBehind(store: HopStore, { id, attemptId }: State): State | undefined {
  const clauses = `JOIN edges ON edges.target_id = states.id
    WHERE edges.state_id = ? AND edges.type = 'lands' AND +states.attempt_id = ?`
  return selectStates(store, clauses, id, attemptId)[0]
}

/** The accepted state that landed this proposal, on `branch` if one is named. */
export function landingOf(store: HopStore, proposalId: string, branch?: string): State | undefined {
  const landings = statesThat(store, 'lands', proposalId)
  return landings.findLast((state) => !branch || state.branch === branch)
}

/**
 * The newest proposal of an attempt that has landed, among those built on the accepted state
 * `baseId`. The attempt's later work is merged from its tree, so that only the new part counts.
 */
export function lastLandedProposal(
  store: HopStore,
  attemptId: string | null,
  baseId: string | null,
  branch?: string,
): State | undefined {
  return proposalsOf(store, attemptId).find(
    (each) => each.baseId === baseId && landingOf(store, each.id, branch),
  )
}

/** A task's landings, oldest first. Given a proposal, only its attempt's and those that it builds on. */
export function landingsOfTask(store: HopStore, taskId: string, proposal?: State): State[] {
  const landings = "WHERE task_id = ? AND origin IN ('proposal', 'reconciliation')"
  if (!proposal) return selectStates(store, `${landings} ORDER BY seq`, taskId)
  const clauses = `${landings}
    AND (attempt_id = ? OR seq <= (SELECT seq FROM states WHERE id = ?)) ORDER BY seq`
  return selectStates(store, clauses, taskId, proposal.attemptId, proposal.baseId)
}

/** Whether the stored digest is that of what is stored now. */
export function digestHolds(
  store: HopStore,
  state: State,
  proof = proofOf(store, state.id),
): boolean {
  return digestOf(state, edgesOf(store, state.id), proof) === state.digest
}

function unknownState(typed: string): CommandError {
  return new CommandError('unknown_state', `there is no state '${typed}'`, {
    next: "see 'git hop history' and 'git hop board' for the ids",
  })
}
