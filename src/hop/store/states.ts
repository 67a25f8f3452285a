// The queries for states, with their edges and proofs.
import { CommandError, requireFormat, UsageError } from '../../system/errors.js'
import type { Database } from '../../system/sqlite.js'
import { quoteList } from '../../system/wording.js'
import type { Audit } from './audit.js'
import { type Proof, PROOF_VERSION } from './proof-format.js'
import {
  digestOf,
  type Edge,
  type EdgeType,
  PREFIXES,
  type State,
  type UnsavedState,
} from './state-format.js'

const COLUMNS = `states.id, states.kind, states.tree, states.commit_id AS "commit",
  states.base_id AS baseId, states.task_id AS taskId, states.attempt_id AS attemptId, states.agent,
  states.summary, states.branch, states.origin, states.created_at AS createdAt, states.digest`

// As for Git's own abbreviations.
const MIN_COMMIT_DIGITS = 4

/** A task's states, or a branch's accepted ones. With neither, all. */
export interface StateFilter {
  taskId?: string
  acceptedOn?: string
  /** Only those made at or after this time. */
  since?: number
}

export function ambiguousId(given: string, matches: readonly { id: string }[]): UsageError {
  const ids = matches.map(({ id }) => id)
  return new UsageError('ambiguous_id', `'${given}' could be ${quoteList(ids)}`, {
    next: 'give more of the id',
  })
}

export class States {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  /** For the store's own queries. `clauses` follows `FROM states`; `seq` is the order of creation. */
  select(clauses: string, ...parameters: (string | number | null)[]): State[] {
    return this.database.all<State>(`SELECT ${COLUMNS} FROM states ${clauses}`, ...parameters)
  }

  find(id: string | null | undefined): State | undefined {
    return this.select('WHERE id = ?', id ?? null)[0]
  }

  get(id: string): State {
    const state = this.find(id)
    if (!state) throw unknownState(id)
    return state
  }

  /** Every state, or those of one task, oldest first. */
  all(taskId?: string): State[] {
    if (taskId === undefined) return this.select('ORDER BY seq')
    return this.select('WHERE task_id = ? ORDER BY seq', taskId)
  }

  count(): number {
    return this.database.get<{ count: number }>('SELECT count(*) AS count FROM states')!.count
  }

  /** The newest states that pass the filter, newest first. A negative `limit` means all. */
  newest(limit: number, { taskId, acceptedOn, since }: StateFilter): State[] {
    const first = since === undefined ? 0 : this.lastSeqBefore(since)
    const newest = 'seq > ? ORDER BY seq DESC LIMIT ?'
    if (taskId) return this.select(`WHERE task_id = ? AND ${newest}`, taskId, first, limit)
    if (!acceptedOn) return this.select(`WHERE ${newest}`, first, limit)
    const clauses = `WHERE kind = 'accepted' AND branch = ? AND ${newest}`
    return this.select(clauses, acceptedOn, first, limit)
  }

  /** It reads backwards, so its cost follows the number of states made since `time`. */
  private lastSeqBefore(time: number): number {
    const sql = 'SELECT seq FROM states WHERE created_at < ? ORDER BY seq DESC LIMIT 1'
    return this.database.get<{ seq: number }>(sql, time)?.seq ?? 0
  }

  hasAccepted(): boolean {
    return this.select("WHERE kind = 'accepted' LIMIT 1").length > 0
  }

  /** The oldest state with this commit. Later ones changed nothing, or are on another branch. */
  firstWithCommit(commit: string): State | undefined {
    return this.select('WHERE commit_id = ? ORDER BY seq LIMIT 1', commit)[0]
  }

  /** The attempt's proposals, newest first. */
  proposalsOf(attemptId: string | null): State[] {
    const clauses = "WHERE attempt_id = ? AND kind = 'proposal' ORDER BY seq DESC"
    return this.select(clauses, attemptId)
  }

  /** Stores a state in the caller's transaction. The schema wants its proof and edges first. */
  insert({ state, edges, proof }: UnsavedState): void {
    if (proof)
      this.database.run('INSERT INTO proofs VALUES (?, ?)', state.id, JSON.stringify(proof))
    for (const { type, target } of edges) {
      this.database.run('INSERT INTO edges VALUES (?, ?, ?)', state.id, type, target)
    }
    this.database.run(
      `INSERT INTO states (id, kind, tree, commit_id, base_id, task_id, attempt_id, agent, summary,
       branch, origin, created_at, digest)
     VALUES (:id, :kind, :tree, :commit, :baseId, :taskId, :attemptId, :agent, :summary,
       :branch, :origin, :createdAt, :digest)`,
      { ...state },
    )
    this.audit.add(`state.${state.kind}`, state.id, { digest: state.digest })
  }

  /**
   * The state that a user means by any unique start of its id, with or without the letter, or by
   * that of the commit that it landed as.
   */
  resolve(given: string): State {
    const [, letter, digits = ''] = /^([a-z]_)?([0-9a-f]*)$/.exec(given.toLowerCase()) ?? []
    if (!letter && !digits) throw unknownState(given)
    const prefixes = letter ? [letter.toUpperCase()] : Object.values(PREFIXES)
    const matches = prefixes.flatMap((prefix) =>
      this.select('WHERE id >= ? AND id < ? LIMIT 5', prefix + digits, `${prefix}${digits}~`),
    )
    if (!letter && digits.length >= MIN_COMMIT_DIGITS) matches.push(...this.landedAs(digits))
    if (matches.length <= 1) return matches[0] ?? this.get(given)
    throw ambiguousId(given, matches)
  }

  /** For each commit that starts with `digits`, the first state that became it on any branch. */
  private landedAs(digits: string): State[] {
    const clauses = `WHERE seq IN (SELECT min(seq) FROM (
      SELECT seq, commit_id FROM states WHERE +kind = 'accepted' AND commit_id BETWEEN ? AND ?
      UNION ALL SELECT seq, branched.commit_id FROM branched JOIN states ON id = state_id
        WHERE branched.commit_id BETWEEN ? AND ?
    ) GROUP BY commit_id) LIMIT 5`
    const range = [digits, `${digits}~`]
    return this.select(clauses, ...range, ...range)
  }

  proofOf(id: string): Proof | undefined {
    const row = this.database.get<{ body: string }>(
      'SELECT body FROM proofs WHERE state_id = ?',
      id,
    )
    if (!row) return undefined
    const proof = JSON.parse(row.body) as Proof
    requireFormat(proof.version, PROOF_VERSION, `the proof of ${id}`)
    return proof
  }

  /** How many paths a state's proof lists, and the first. It spares reading a long manifest. */
  manifestSummary(id: string): { count: number; first: string } {
    const sql = `SELECT json_array_length(body, '$.manifest') AS count,
    body ->> '$.manifest[0].path' AS first FROM proofs WHERE state_id = ?`
    return this.database.get(sql, id)!
  }

  /** The edges that lead to a state, each with the later state that it comes from. */
  edgesTo(id: string): { type: EdgeType; id: string }[] {
    return this.database.all('SELECT type, state_id AS id FROM edges WHERE target_id = ?', id)
  }

  edgesOf(id: string): Edge[] {
    return this.database.all<Edge>(
      'SELECT type, target_id AS target FROM edges WHERE state_id = ?',
      id,
    )
  }

  /** The earlier state that the state `id` replays, undoes, or sets out to reconcile. */
  edgeTarget(id: string, type: 'replays' | 'reconciles' | 'undoes'): State | undefined {
    return this.find(this.edgesOf(id).find((edge) => edge.type === type)?.target)
  }

  /** The states that have an edge of this type to `target`, oldest first. */
  withEdgeTo(type: EdgeType, target: string): State[] {
    const clauses = `JOIN edges ON edges.state_id = states.id
    WHERE edges.target_id = ? AND edges.type = ? ORDER BY states.seq`
    return this.select(clauses, target, type)
  }

  /** The proposal of its own attempt that a state lands. A reconciliation lands others' too. */
  proposalBehind({ id, attemptId }: State): State | undefined {
    const clauses = `JOIN edges ON edges.target_id = states.id
    WHERE edges.state_id = ? AND edges.type = 'lands' AND +states.attempt_id = ?`
    return this.select(clauses, id, attemptId)[0]
  }

  /** The accepted state that landed this proposal, on `branch` if one is named. */
  landingOf(proposalId: string, branch?: string): State | undefined {
    const landings = this.withEdgeTo('lands', proposalId)
    return landings.findLast((state) => !branch || state.branch === branch)
  }

  /**
   * The newest proposal of an attempt that has landed, among those built on the accepted state
   * `baseId`. The attempt's later work is merged from its tree, so that only the new part counts.
   */
  lastLandedProposal(
    attemptId: string | null,
    baseId: string | null,
    branch?: string,
  ): State | undefined {
    return this.proposalsOf(attemptId).find(
      (each) => each.baseId === baseId && this.landingOf(each.id, branch),
    )
  }

  /** A task's landings, oldest first. Given a proposal, only its attempt's and those that it builds on. */
  landingsOfTask(taskId: string, proposal?: State): State[] {
    const landings = "WHERE task_id = ? AND origin IN ('proposal', 'reconciliation')"
    if (!proposal) return this.select(`${landings} ORDER BY seq`, taskId)
    const clauses = `${landings}
    AND (attempt_id = ? OR seq <= (SELECT seq FROM states WHERE id = ?)) ORDER BY seq`
    return this.select(clauses, taskId, proposal.attemptId, proposal.baseId)
  }

  /** Whether the stored digest is that of what is stored now. */
  digestHolds(state: State, proof = this.proofOf(state.id)): boolean {
    return digestOf(state, this.edgesOf(state.id), proof) === state.digest
  }
}

function unknownState(given: string): CommandError {
  return new CommandError('unknown_state', `there is no attempt or state '${given}'`, {
    next: "see 'git hop history' and 'git hop board' for the names and ids",
  })
}
