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
  createdAt: number
}

export interface NewEvidence extends CommandRun {
  stateId: string | null
  tree: string
  argv: readonly string[]
  /** Why the run may not have tested exactly that tree. With any, it is never reused. */
  doubts?: readonly string[]
}

const MAX_RUNS = 20

type Row = Omit<Evidence, 'command' | 'timedOut'> & { command: string; timedOut: number }

export class EvidenceLog {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  private select(clauses: string, ...parameters: (string | number)[]): Evidence[] {
    const columns = `id, state_id AS stateId, attempt_id AS attemptId, tree, command,
    exit_code AS exitCode, timed_out AS timedOut, output, duration_ms AS durationMs,
    created_at AS createdAt`
    return this.database
      .all<Row>(`SELECT ${columns} FROM evidence ${clauses}`, ...parameters)
      .map((row) => ({ ...row, command: JSON.parse(row.command), timedOut: !!row.timedOut }))
  }

  /** Every run, or those of one task, oldest first. */
  all(taskId?: string): Evidence[] {
    if (taskId === undefined) return this.select('ORDER BY seq')
    const clauses = 'WHERE attempt_id IN (SELECT id FROM attempts WHERE task_id = ?) ORDER BY +seq'
    return this.select(clauses, taskId)
  }

  /** The last runs that were made for a state, on its tree, or on `otherTree`. Newest first. */
  lastRunsFor({ id, tree }: State, otherTree: string): Evidence[] {
    // The plus keeps SQLite from walking the whole table in order.
    const clauses = `WHERE tree IN (?, ?) OR state_id = ? ORDER BY +seq DESC LIMIT ${MAX_RUNS}`
    return this.select(clauses, tree, otherTree, id)
  }

  /** The last runs that were made for any state of the attempt, newest first. */
  lastRunsOfAttempt(attemptId: string): Evidence[] {
    const clauses = `WHERE attempt_id = ? ORDER BY seq DESC LIMIT ${MAX_RUNS}`
    return this.select(clauses, attemptId)
  }

  /** The last run of this command on this tree, if it passed. */
  findPassing(tree: string, argv: readonly string[]): Evidence | undefined {
    const clauses = 'WHERE tree = ? AND command_digest = ? ORDER BY seq DESC LIMIT 1'
    const [last] = this.select(clauses, tree, commandDigest(argv))
    return last?.exitCode === 0 ? last : undefined
  }

  /** Whether some command has passed on this tree, and has not failed on it since. */
  hasPassed(tree: string): boolean {
    const sql = `SELECT 1 FROM evidence WHERE exit_code = 0
    AND seq IN (SELECT max(seq) FROM evidence WHERE tree = ? GROUP BY command_digest)`
    return this.database.get(sql, tree) !== undefined
  }

  /** Stores a run, whose `output` must be capped and redacted already. */
  async add(run: NewEvidence): Promise<Evidence> {
    const { argv, doubts = [], timedOut, ...columns } = run
    const { stateId, tree, exitCode } = run
    // Doubts change the digest, so that `findPassing` never finds this run.
    const digest = commandDigest([...argv, ...doubts])
    const id = newId('E_')
    const command = JSON.stringify(await Promise.all(argv.map((word) => redact(word))))
    this.database.transaction(() => {
      this.database.run(
        `INSERT INTO evidence (id, state_id, attempt_id, tree, command, command_digest, exit_code,
         timed_out, output, duration_ms, created_at)
       VALUES (:id, :stateId, (SELECT attempt_id FROM states WHERE id = :stateId), :tree, :command,
         :digest, :exitCode, :timedOut, :output, :durationMs, :now)`,
        { ...columns, id, command, digest, timedOut: Number(timedOut), now: Date.now() },
      )
      this.audit.add('evidence', id, { stateId, tree, exitCode })
    })
    return this.select('WHERE id = ?', id)[0]!
  }
}

export function commandDigest(argv: readonly string[]): string {
  return digest(JSON.stringify(argv))
}
