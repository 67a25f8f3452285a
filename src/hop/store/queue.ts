// The landing queue. It describes running commands, and none of them outlives a power cut, so
// nothing here is synced.
import type { Database } from '../../system/sqlite.js'
import type { Parameters } from '../../system/sqlite-statement.js'
import type { State, UnsavedState } from './state-format.js'

/** What a command joins the queue with. */
export interface Ticket {
  kind: 'proposal' | 'undo' | 'capture' | 'pull' | 'push'
  attemptId: string | null
  /** The proposal, or the landing that is to be undone or pushed. */
  stateId: string | null
  title: string
  branch: string
  /** Entries with the same key may share a batch. Null goes alone. */
  batchKey: string | null
}

export interface Arrival extends Ticket {
  id: string
  pid: number
  pidNamespace: string
}

export interface QueueRow extends Arrival {
  joinedAt: number
  /** The process group of the hook or check which the command is running. */
  processGroup: number | null
  hasTurn: 0 | 1
  /** The state that its candidate is built on, or is to be. That may be another's candidate. */
  baseId: string | null
  step: 'asked' | 'built' | 'set_aside' | null
  /** Whether a batch that ended with its candidate has failed. */
  isSuspect: 0 | 1
  /** The evidence of that failure, if it was the check's. */
  failureId: string | null
}

export interface StoredCheck {
  /** The entry that runs it. */
  entryId: string
  /** The entries whose candidates it tests. */
  members: string[]
  /** Redacted, as the output is. */
  command: string[]
  startedAt: number
  output: string
}

const COLUMNS = `id, kind, attempt_id AS attemptId, state_id AS stateId, title, branch,
  batch_key AS batchKey, joined_at AS joinedAt, pid, pid_namespace AS pidNamespace,
  process_group AS processGroup, has_turn AS hasTurn, base ->> '$.id' AS baseId, step,
  is_suspect AS isSuspect, failure_id AS failureId`

export class Queue {
  constructor(private readonly database: Database) {}

  /** Every entry, in order of arrival. */
  all(): QueueRow[] {
    return this.database.all(`SELECT ${COLUMNS} FROM queue ORDER BY seq`)
  }

  find(id: string): QueueRow | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM queue WHERE id = ?`, id)
  }

  /** Whether the entry is waiting, is asked for nothing, and cannot hope for the turn. */
  isIdle(id: string): boolean {
    const sql = `SELECT 1 FROM queue AS own WHERE id = ? AND step IS NOT 'asked'
      AND EXISTS (SELECT 1 FROM queue WHERE seq < own.seq OR has_turn)`
    return this.database.get(sql, id) !== undefined
  }

  add(arrival: Arrival): void {
    this.write(
      `INSERT INTO queue (id, kind, attempt_id, state_id, title, branch, batch_key, joined_at, pid,
        pid_namespace)
      VALUES (:id, :kind, :attemptId, :stateId, :title, :branch, :batchKey, :now, :pid,
        :pidNamespace)`,
      { ...arrival, now: Date.now() },
    )
  }

  remove(id: string): void {
    this.write('DELETE FROM queue WHERE id = ?', id)
  }

  /** Removes them all at once, in the caller's transaction if there is one. */
  removeAll(ids: readonly string[]): void {
    const sql = 'DELETE FROM queue WHERE id IN (SELECT value FROM json_each(?))'
    this.database.run(sql, JSON.stringify(ids))
  }

  /** Gives the turn to this entry and takes it from any other, in the caller's transaction. */
  giveTurn(id: string): void {
    this.database.run('UPDATE queue SET has_turn = (id = ?) WHERE has_turn OR id = ?', id, id)
  }

  /** `pid` is the parent of the group's first process, or without a group, the command. */
  setProcess(id: string, pid: number, group: number | null): void {
    this.write('UPDATE queue SET pid = ?, process_group = ? WHERE id = ?', pid, group, id)
  }

  /** Asks the entry's command for a candidate on `base`, and forgets its earlier one. */
  ask(id: string, base: State): void {
    const sql = `UPDATE queue SET base = ?, step = 'asked', candidate = NULL, is_suspect = 0,
      failure_id = NULL WHERE id = ?`
    this.write(sql, JSON.stringify(base), id)
  }

  baseOf(id: string): State | undefined {
    return this.readJson('SELECT base AS json FROM queue WHERE id = ?', id)
  }

  /** Without a candidate, sets the entry aside. Does nothing if it was asked again meanwhile. */
  answer(id: string, base: State, candidate: UnsavedState | undefined): void {
    const sql = `UPDATE queue SET step = ?, candidate = ?
      WHERE id = ? AND step = 'asked' AND base ->> '$.id' = ?`
    const json = candidate ? JSON.stringify(candidate) : null
    this.write(sql, candidate ? 'built' : 'set_aside', json, id, base.id)
  }

  candidateOf(id: string): UnsavedState | undefined {
    return this.readJson('SELECT candidate AS json FROM queue WHERE id = ?', id)
  }

  markSuspect(id: string, failureId: string | null): void {
    this.write('UPDATE queue SET is_suspect = 1, failure_id = ? WHERE id = ?', failureId, id)
  }

  isChecking(): boolean {
    const sql = 'SELECT 1 FROM running_check JOIN queue ON queue.id = entry_id WHERE has_turn'
    return this.database.get(sql) !== undefined
  }

  runningCheck(): StoredCheck | undefined {
    const row = this.database.get<StoredCheck & { members: string; command: string }>(
      `SELECT entry_id AS entryId, members, command, started_at AS startedAt, output
      FROM running_check JOIN queue ON queue.id = entry_id WHERE has_turn`,
    )
    return row && { ...row, members: JSON.parse(row.members), command: JSON.parse(row.command) }
  }

  /** Does nothing once the entry has left the queue. */
  setRunningCheck({ entryId, members, command, startedAt, output }: StoredCheck): void {
    const sql = 'REPLACE INTO running_check SELECT id, ?, ?, ?, ? FROM queue WHERE id = ?'
    this.write(sql, JSON.stringify(members), JSON.stringify(command), startedAt, output, entryId)
  }

  clearRunningCheck(entryId: string): void {
    this.write('DELETE FROM running_check WHERE entry_id = ?', entryId)
  }

  private readJson<T>(sql: string, id: string): T | undefined {
    const json = this.database.get<{ json: string | null }>(sql, id)?.json
    return json ? (JSON.parse(json) as T) : undefined
  }

  private write(sql: string, ...parameters: Parameters): void {
    this.database.unsyncedTransaction(() => this.database.run(sql, ...parameters))
  }
}
