// The rows of `attempts`. Each is changed only under its own lock.
import { CommandError } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import { lockFileOf } from '../locks.js'
import { pathOf, type PooledTree, selectTrees } from '../workspaces/pool/pooled-tree.js'
import { type Project, requireWriteAccess } from '../project.js'
import { firstPort } from '../workspaces/provision/environment.js'
import { finishInterrupted } from '../landing/interrupted.js'

export type AttemptStatus = 'open' | 'parked' | 'completed' | 'cancelled' | 'failed'

export interface Attempt {
  id: string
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
  /** The name of the tree that it had when it was last parked. */
  parkedFrom: string | null
  /** While its workspace is being rewritten, the tree that it held before. */
  movingFrom: string | null
  /** The first of its ten ports. */
  port: number
  summary: string | null
  createdAt: number
  activeAt: number
}

const PORTS_EACH = 10
const LAST_PORT = 65_535

/** A condition for `selectAttempts`. */
export const UNFINISHED = "status IN ('open', 'parked')"

/** `clauses` is what follows `FROM attempts`. */
export function selectAttempts(
  { database }: Project,
  clauses: string,
  ...parameters: (string | number)[]
): Attempt[] {
  const columns = `id, task_id AS taskId, agent, status, base_id AS baseId, head_id AS headId,
    commit_id AS "commit", staged_tree AS stagedTree, moving_from AS movingFrom, port, summary,
    parked_from AS parkedFrom, created_at AS createdAt, active_at AS activeAt`
  return database.all<Attempt>(`SELECT ${columns} FROM attempts ${clauses}`, ...parameters)
}

export function getAttempt(project: Project, id: string): Attempt {
  return selectAttempts(project, 'WHERE id = ?', id)[0]!
}

export function isUnfinished({ status }: Attempt): boolean {
  return status === 'open' || status === 'parked'
}

export function insertAttempt({ database }: Project, attempt: Attempt): void {
  database.run(
    `INSERT INTO attempts (id, task_id, agent, status, base_id, head_id, commit_id, staged_tree,
       moving_from, port, summary, created_at, active_at)
     VALUES (:id, :taskId, :agent, :status, :baseId, :headId, :commit, :stagedTree, :movingFrom,
       :port, :summary, :createdAt, :activeAt)`,
    { ...attempt },
  )
}

/** Changes the attempt here and in hop.db. Any change counts as activity. */
export function updateAttempt({ database }: Project, attempt: Attempt, to: Partial<Attempt>): void {
  database.run(
    `UPDATE attempts SET status = :status, base_id = :baseId, head_id = :headId,
       commit_id = :commit, staged_tree = :stagedTree, moving_from = :movingFrom,
       parked_from = :parkedFrom, summary = :summary, active_at = :activeAt
     WHERE id = :id`,
    { ...Object.assign(attempt, { activeAt: Date.now() }, to) },
  )
}

/** Runs `action` on the attempt as it is once its lock is held. Not re-entrant. */
export async function withAttempt<T>(
  project: Project,
  { id }: Attempt,
  action: (attempt: Attempt) => Promise<T>,
): Promise<T> {
  requireWriteAccess(project.repository)
  await finishInterrupted(project)
  return withLock(lockFileOf(project, id), () => action(getAttempt(project, id)))
}

export function workspaceRow(project: Project, attemptId: string): PooledTree | undefined {
  return selectTrees(project, 'WHERE attempt_id = ?', attemptId)[0]
}

/** Null once the attempt is parked, or has given its workspace back. */
export function workspacePath(project: Project, attemptId: string): string | null {
  const row = workspaceRow(project, attemptId)
  return row ? pathOf(project, row) : null
}

/** Call it in the transaction that inserts the attempt. */
export function freePort(project: Project): number {
  const taken = selectAttempts(project, `WHERE ${UNFINISHED} ORDER BY port`)
  let port = firstPort(project) + PORTS_EACH
  for (const other of taken) {
    if (Math.abs(other.port - port) < PORTS_EACH) port = other.port + PORTS_EACH
  }
  if (port + PORTS_EACH - 1 <= LAST_PORT) return port
  throw new CommandError('no_ports', 'there are no ports left for another attempt', {
    next: "finish some attempts with 'git hop cancel', or lower 'hop.portBase'",
  })
}
