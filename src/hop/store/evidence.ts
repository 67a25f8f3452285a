// Evidence is the stored result of a check or a failed hook. It holds for exactly one tree.
import { digest } from '../../system/digest.js'
import { newId } from '../../system/ids.js'
import { redact } from '../../system/secrets.js'
import type { Database } from '../../system/sqlite.js'
import type { Audit } from './audit.js'
import type { State } from './state-format.js'

export interface CommandRun {
  /** As a shell gives it: 128 and the signal's number if one ended the command. */
  exitCode: number
  timedOut: boolean
  /** Both streams, capped and redacted. */
  output: string
  durationMs: number
}

export interface Evidence extends CommandRun {
  id: string
  stateId: string | null
  attemptId: string | null
  tree: string
  command: string[]
  /** Why the run may not have tested exactly that tree. With any, it satisfies no later gate. */
  doubts: string[]
  /** In a batch, the other states that were merged into that tree. */
  checkedWith: string[]
  createdAt: number
}

export interface NewEvidence extends CommandRun {
  stateId: string | null
  tree: string
  argv: readonly string[]
  doubts?: readonly string[]
  checkedWith?: readonly string[]
}

const MAX_RUNS = 20
const OF_LANDING = `SELECT detail ->> '$.evidence' FROM audit
  WHERE subject = ? AND event = 'landing.checked'`

type List = 'command' | 'doubts' | 'checkedWith'
type Row = Omit<Evidence, List | 'timedOut'> & Record<List, string> & { timedOut: number }

export class EvidenceLog {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  private select(clauses: string, ...parameters: (string | number)[]): Evidence[] {
    const columns = `id, state_id AS stateId, attempt_id AS attemptId, tree, command,
    exit_code AS exitCode, timed_out AS timedOut, output, duration_ms AS durationMs,
    doubts, checked_with AS checkedWith, created_at AS createdAt`
    return this.database
      .all<Row>(`SELECT ${columns} FROM evidence ${clauses}`, ...parameters)
      .map((row) => ({
        ...row,
        command: JSON.parse(row.command),
        doubts: JSON.parse(row.doubts),
        checkedWith: JSON.parse(row.checkedWith),
        timedOut: !!row.timedOut,
      }))
  }

  get(id: string): Evidence {
    return this.select('WHERE id = ?', id)[0]!
  }

  /** Every run, or those of one task, oldest first. */
  all(taskId?: string): Evidence[] {
    if (taskId === undefined) return this.select('ORDER BY seq')
    const clauses = 'WHERE attempt_id IN (SELECT id FROM attempts WHERE task_id = ?) ORDER BY +seq'
    return this.select(clauses, taskId)
  }

  /**
   * The last runs that were made for a state, on its tree, or on `otherTree`. Newest first. Of a
   * batch's run, only the state's own copy counts.
   */
  lastRunsFor({ id, tree }: State, otherTree: string): Evidence[] {
    // The plus keeps SQLite from walking the whole table in order.
    const clauses = `WHERE (tree IN (?, ?) AND checked_with = '[]') OR state_id = ?
      OR id IN (${OF_LANDING}) ORDER BY +seq DESC LIMIT ${MAX_RUNS}`
    return this.select(clauses, tree, otherTree, id, id)
  }

  /** The last runs that were made for any state of the attempt, newest first. */
  lastRunsOfAttempt(attemptId: string): Evidence[] {
    const clauses = `WHERE attempt_id = ? ORDER BY seq DESC LIMIT ${MAX_RUNS}`
    return this.select(clauses, attemptId)
  }

  /** The last run of this command on this tree. */
  lastRun(tree: string, argv: readonly string[]): Evidence | undefined {
    const clauses = 'WHERE tree = ? AND command_digest = ? ORDER BY seq DESC LIMIT 1'
    return this.select(clauses, tree, commandDigest(argv))[0]
  }

  /** The last run of this command on this tree, if it passed beyond doubt. */
  findPassing(tree: string, argv: readonly string[]): Evidence | undefined {
    const last = this.lastRun(tree, argv)
    return last?.exitCode === 0 && last.doubts.length === 0 ? last : undefined
  }

  /** Whether the last run of some command on this tree passed beyond doubt. */
  hasPassed(tree: string): boolean {
    const sql = `SELECT 1 FROM evidence WHERE exit_code = 0 AND doubts = '[]'
    AND seq IN (SELECT max(seq) FROM evidence WHERE tree = ? GROUP BY command_digest)`
    return this.database.get(sql, tree) !== undefined
  }

  /** The runs that let an accepted state through, in order. */
  ofLanding(stateId: string): Evidence[] {
    return this.select(`WHERE id IN (${OF_LANDING}) ORDER BY +seq`, stateId)
  }

  addToLanding(stateId: string, { id }: Evidence): void {
    this.audit.add('landing.checked', stateId, { evidence: id })
  }

  /** Stores a run, whose `output` must be capped and redacted already. */
  async add({ argv, doubts = [], checkedWith = [], ...run }: NewEvidence): Promise<Evidence> {
    const [command, redactedDoubts] = await Promise.all([redactEach(argv), redactEach(doubts)])
    const lists = { command, doubts: redactedDoubts, checkedWith: [...checkedWith] }
    return this.insert({ ...run, ...lists }, commandDigest(argv))
  }

  /** A batch's run belongs to no state. This stores it once more, as one member's own. */
  copyFor(stateId: string, run: Evidence): Evidence {
    const sql = 'SELECT command_digest AS digest FROM evidence WHERE id = ?'
    const { digest } = this.database.get<{ digest: string }>(sql, run.id)!
    const checkedWith = run.checkedWith.filter((other) => other !== stateId)
    return this.insert({ ...run, stateId, checkedWith }, digest)
  }

  private insert(run: Omit<Evidence, 'id' | 'attemptId' | 'createdAt'>, digest: string): Evidence {
    const { stateId, tree, exitCode, output, durationMs } = run
    const id = newId('E_')
    this.database.transaction(() => {
      this.database.run(
        `INSERT INTO evidence (id, state_id, attempt_id, tree, command, command_digest, exit_code,
         timed_out, output, duration_ms, doubts, checked_with, created_at)
       VALUES (:id, :stateId, (SELECT attempt_id FROM states WHERE id = :stateId), :tree, :command,
         :digest, :exitCode, :timedOut, :output, :durationMs, :doubts, :checkedWith, :now)`,
        {
          ...{ id, stateId, tree, digest, exitCode, output, durationMs },
          command: JSON.stringify(run.command),
          timedOut: Number(run.timedOut),
          doubts: JSON.stringify(run.doubts),
          checkedWith: JSON.stringify(run.checkedWith),
          now: Date.now(),
        },
      )
      this.audit.add('evidence', id, { stateId, tree, exitCode })
    })
    return this.get(id)
  }
}

export function redactEach(words: readonly string[]): Promise<string[]> {
  return Promise.all(words.map((word) => redact(word)))
}

export function commandDigest(argv: readonly string[]): string {
  return digest(JSON.stringify(argv))
}
