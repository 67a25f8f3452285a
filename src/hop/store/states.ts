import { CommandError, requireFormat, UsageError } from '../../system/errors.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import { type Proof, PROOF_VERSION } from '../proof/proof.js'
import { digestOf, type Edge, type EdgeType, PREFIXES, type State } from './state.js'

const COLUMNS = `states.id, states.kind, states.tree, states.commit_id AS "commit",
  states.base_id AS baseId, states.task_id AS taskId, states.attempt_id AS attemptId, states.agent,
  states.summary, states.branch, states.origin, states.created_at AS createdAt, states.digest`

/** `clauses` is what follows `FROM states`. `states.seq` is the order of creation. */
export function selectStates(
  { database }: Project,
  clauses: string,
  ...parameters: (string | number | null)[]
): State[] {
  return database.all<State>(`SELECT ${COLUMNS} FROM states ${clauses}`, ...parameters)
}

/** The state with exactly this id. */
export function getState(project: Project, id: string): State {
  const [state] = selectStates(project, 'WHERE id = ?', id)
  if (!state) throw unknownState(id)
  return state
}

/** The state that a user means by any unique start of its id, with or without the letter. */
export function resolveState(project: Project, typed: string): State {
  const [, letter, digits] = /^([a-z]_)?([0-9a-f]*)$/.exec(typed.toLowerCase()) ?? []
  if (!letter && !digits) throw unknownState(typed)
  const prefixes = letter ? [letter.toUpperCase()] : Object.values(PREFIXES)
  const matches = prefixes.flatMap((prefix) =>
    selectStates(
      project,
      'WHERE id >= ? AND id < ? LIMIT 5',
      prefix + digits,
      `${prefix}${digits}~`,
    ),
  )
  if (matches.length <= 1) return matches[0] ?? getState(project, typed)
  throw ambiguousId(typed, matches)
}

export function ambiguousId(typed: string, matches: readonly { id: string }[]): UsageError {
  const ids = matches.map(({ id }) => id)
  return new UsageError('ambiguous_id', `'${typed}' could be ${quoteList(ids)}`, {
    next: 'give more of the id',
  })
}

export function proofOf({ database }: Project, id: string): Proof | undefined {
  const row = database.get<{ body: string }>('SELECT body FROM proofs WHERE state_id = ?', id)
  if (!row) return undefined
  const proof = JSON.parse(row.body) as Proof
  requireFormat(proof.version, PROOF_VERSION, `the proof of ${id}`)
  return proof
}

export function edgesOf({ database }: Project, id: string): Edge[] {
  return database.all<Edge>('SELECT type, target_id AS target FROM edges WHERE state_id = ?', id)
}

/** The states that have an edge of this type to `target`, oldest first. */
export function statesThat(project: Project, type: EdgeType, target: string): State[] {
  const clauses = `JOIN edges ON edges.state_id = states.id
    WHERE edges.target_id = ? AND edges.type = ? ORDER BY states.seq`
  return selectStates(project, clauses, target, type)
}

/** The proposal that a state was made from. A reconciliation also lands those that conflicted. */
export function proposalBehind(project: Project, { id, attemptId }: State): State | undefined {
  const clauses = `JOIN edges ON edges.target_id = states.id
    WHERE edges.state_id = ? AND edges.type = 'lands' AND +states.attempt_id = ?`
  return selectStates(project, clauses, id, attemptId)[0]
}

/** The accepted state that landed this proposal, on `branch` if one is named. */
export function landingOf(
  project: Project,
  proposalId: string,
  branch?: string,
): State | undefined {
  const landings = statesThat(project, 'lands', proposalId)
  return landings.findLast((state) => !branch || state.branch === branch)
}

/**
 * The newest proposal of an attempt that has landed, among those built on the accepted state
 * `baseId`. The attempt's later work is merged from its tree, so that only the new part counts.
 */
export function lastLandedProposal(
  project: Project,
  attemptId: string | null,
  baseId: string | null,
  branch?: string,
): State | undefined {
  const clauses = "WHERE attempt_id = ? AND kind = 'proposal' AND base_id = ? ORDER BY seq"
  const proposals = selectStates(project, clauses, attemptId, baseId)
  return proposals.findLast(({ id }) => landingOf(project, id, branch))
}

/** Whether the stored digest is that of what is stored now. */
export function digestHolds(
  project: Project,
  state: State,
  proof = proofOf(project, state.id),
): boolean {
  return digestOf(state, edgesOf(project, state.id), proof) === state.digest
}

function unknownState(typed: string): CommandError {
  return new CommandError('unknown_state', `there is no state '${typed}'`, {
    next: "see 'git hop history' and 'git hop board' for the ids",
  })
}
