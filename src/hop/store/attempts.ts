// The rows of `attempts`. An attempt is one try at a task, and is changed only under its own lock.
import type { Database } from '../../system/sqlite.js'
import type { State } from './state-format.js'

export type AttemptStatus = 'open' | 'parked' | 'completed' | 'cancelled' | 'failed'

export interface Attempt {
  id: string
  /** What people call it; its reconciliations share the name. For one older than names, its id. */
  name: string
  taskId: string
  agent: string | null
  status: AttemptStatus
  /** The accepted state that it builds on. */
  baseId: string
  /** Its newest state. */
  headId: string
  /** The workspace's HEAD when it was last seen. */
  commit: string
  /** While it is parked, the tree that its index held. */
  stagedTree: string | null
  /** The name of the worktree that it had when it was last parked. */
  parkedFrom: string | null
  /** While its workspace is being rewritten, the tree that it held before. */
  movingFrom: string | null
  /** The first of its ten ports. */
  port: number
  summary: string | null
  /** What its agent is told, if it was cancelled with a reason. */
  cancelReason: string | null
  createdAt: number
  activeAt: number
}

const UNFINISHED = "status IN ('open', 'parked')"

export function isUnfinished({ status }: Attempt): boolean {
  return status === 'open' || status === 'parked'
}

export const ATTEMPT_PREFIX = 'AT_'

export class Attempts {
  constructor(private readonly database: Database) {}

  private select(clauses: string, ...parameters: (string | number)[]): Attempt[] {
    const columns = `id, coalesce(name, id) AS name, task_id AS taskId, agent, status,
    base_id AS baseId, head_id AS headId, cancel_reason AS cancelReason,
    commit_id AS "commit", staged_tree AS stagedTree, moving_from AS movingFrom, port, summary,
    parked_from AS parkedFrom, created_at AS createdAt, active_at AS activeAt`
    return this.database.all<Attempt>(`SELECT ${columns} FROM attempts ${clauses}`, ...parameters)
  }

  get(id: string): Attempt {
    return this.select('WHERE id = ?', id)[0]!
  }

  /** Every attempt, or those at one task, oldest first. */
  all(taskId?: string): Attempt[] {
    if (taskId === undefined) return this.select('ORDER BY rowid')
    return this.select('WHERE task_id = ? ORDER BY rowid', taskId)
  }

  newest(): Attempt | undefined {
    return this.select('ORDER BY rowid DESC LIMIT 1')[0]
  }

  unfinished(): Attempt[] {
    return this.select(`WHERE ${UNFINISHED}`)
  }

  /** The attempts that hold a workspace, which a finished one does if its work has not landed. */
  withWorkspace(): Attempt[] {
    return this.select('WHERE id IN (SELECT attempt_id FROM trees)')
  }

  /** The first few attempts whose ids begin with `start`. */
  startingWith(start: string): Attempt[] {
    return this.select('WHERE id >= ? AND id < ? LIMIT 5', start, `${start}~`)
  }

  ofSession(session: string): Attempt | undefined {
    const clauses = 'WHERE id = (SELECT attempt_id FROM sessions WHERE name = ?)'
    return this.select(clauses, session)[0]
  }

  /**
   * The attempts with this name, at the task that had it last. The first is the one that the name
   * means: that which was last prompted or proposed from, unless it is cancelled.
   */
  named(name: string): Attempt[] {
    const clauses = `WHERE name = ?
    AND task_id = (SELECT task_id FROM attempts WHERE name = ? ORDER BY rowid DESC LIMIT 1)
    ORDER BY status = 'cancelled', (SELECT max(seq) FROM states
      WHERE attempt_id = attempts.id AND kind IN ('prompt', 'proposal')) DESC`
    return this.select(clauses, name, name)
  }

  /** The attempt, and the others at its task that share its name. */
  namesakesOf({ taskId, name }: Attempt): Attempt[] {
    return this.all(taskId).filter((other) => other.name === name)
  }

  /** Whether an attempt of this name is unfinished, or has ended with work that may yet land. */
  isNameInUse(name: string): boolean {
    const clauses = `WHERE name = ? AND status != 'cancelled' AND (${UNFINISHED}
    OR id IN (SELECT attempt_id FROM trees) OR id IN (SELECT attempt_id FROM reviews
      WHERE NOT EXISTS (SELECT 1 FROM edges WHERE target_id = proposal_id AND type = 'lands')))`
    return this.select(clauses, name).length > 0
  }

  /** `stem` itself and the names that go on from it with a dash, as far as attempts have them. */
  namesStartingWith(stem: string): string[] {
    const sql = 'SELECT name FROM attempts WHERE name >= ? AND name < ?'
    return this.database.all<{ name: string }>(sql, stem, `${stem}.`).map(({ name }) => name)
  }

  /** Opens the attempt that begins with `prompt`, and its task if that is new. */
  insert(prompt: State, commit: string, port: number, name: string): void {
    const { id, attemptId, taskId, agent, baseId, branch, createdAt } = prompt
    this.database.run('INSERT OR IGNORE INTO tasks VALUES (?, ?, ?)', taskId, branch, createdAt)
    this.database.run(
      `INSERT INTO attempts (id, name, task_id, agent, status, base_id, head_id, commit_id, port,
       created_at, active_at)
     VALUES (:attemptId, :name, :taskId, :agent, 'open', :baseId, :id, :commit, :port,
       :createdAt, :createdAt)`,
      { id, attemptId, name, taskId, agent, baseId, commit, port, createdAt },
    )
  }

  /** Changes the attempt here and in hop.db. Any change counts as activity. */
  update(attempt: Attempt, to: Partial<Attempt>): void {
    this.database.run(
      `UPDATE attempts SET status = :status, base_id = :baseId, head_id = :headId,
       commit_id = :commit, staged_tree = :stagedTree, moving_from = :movingFrom,
       parked_from = :parkedFrom, summary = :summary, cancel_reason = :cancelReason,
       active_at = :activeAt
     WHERE id = :id`,
      { ...Object.assign(attempt, { activeAt: Date.now() }, to) },
    )
  }

  answerOf(attemptId: string | null): string | null {
    const sql = 'SELECT answer FROM attempts WHERE id = ?'
    return this.database.get<{ answer: string | null }>(sql, attemptId)?.answer ?? null
  }

  setAnswer(attemptId: string, answer: string): void {
    this.database.run('UPDATE attempts SET answer = ? WHERE id = ?', answer, attemptId)
  }
}
