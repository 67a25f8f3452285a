// The table of steps. A step is one tool call of a turn, from the checkpoint before it to the one
// after it. It lists its changes itself, so the turn can be undone after those two have expired.
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Change } from '../../worktree/files/entry.js'
import type { LoggedRewrite } from '../../worktree/rewrite/rewrite-log.js'
import { packRecord, unpackRecord } from './opaque.js'

export interface StepRow {
  id: number
  turn: string
  /** A hash of the call's id. Null for the step that stands for a turn without tool events. */
  call: string | null
  before: string
  /** Null while the call is open, as is `endedAt`. */
  after: string | null
  startedAt: number
  endedAt: number | null
  /** Whether its end was reported. If not, it lasts until the session's next prompt or stop. */
  isEndKnown: number
  /** Whether it changed nothing. Such a row only tells a repeated event from a new one. */
  isEmpty: number
  record: StepRecord
}

export interface StepRecord {
  tool: string | null
  /** The start of the command, with credentials redacted. */
  summary: string
  /** The paths that it owns. Without them, it owns all that changes while it runs. */
  paths?: TreePath[]
  /** The other worktrees that the call works in. */
  elsewhere: string[]
  /** Whether it left a command running, whose notification will name this call. */
  isBackground?: boolean
  /** While the call is open: how things stood when it began. */
  opening?: Opening
  /** Once it has ended. A turn from format 2 has none, and is measured when needed. */
  outcome?: Outcome
}

export interface Opening {
  /** Where the log of our own rewrites ended. */
  logOffset: number
  refs?: Refs
  /** The stat data of those of its `paths` that no checkpoint covers. */
  uncovered: [path: TreePath, stamp: string][]
  /** Whether another shell call of the turn was running. */
  isConcurrent: boolean
}

export interface Outcome {
  /** All that changed while it ran, in the paths that it owns. */
  changes: Change[]
  /** What our own rollbacks and landings did to those paths meanwhile. */
  rewrites: LoggedRewrite[]
  /** The paths whose index entries changed, with those entries as text. */
  staged: { path: TreePath; before: string; after: string }[]
  refs: RefChange[]
  /** The files that it edited and no checkpoint covers. */
  uncovered: TreePath[]
}

export interface Refs {
  /** A ref's full name, or a commit if HEAD is detached. */
  head: string
  branches: [ref: string, commit: string][]
  stashes: [commit: string, message: string][]
}

export type RefChange =
  /** A branch, or a detached HEAD, was created, moved or deleted. */
  | { kind: 'move'; ref: string; from: string | null; to: string | null }
  /** HEAD was switched. Both sides are as in `Refs.head`. */
  | { kind: 'switch'; from: string; to: string }
  | { kind: 'drop-stash'; commit: string; message: string }

type StoredRow = Omit<StepRow, 'record'> & { record: Buffer }

export class Steps {
  constructor(private readonly db: Database) {}

  /** The steps that changed something or are still open, oldest first. */
  of(turn: string): StepRow[] {
    return this.select('WHERE turn = ? AND NOT isEmpty ORDER BY startedAt', turn)
  }

  /** The other worktrees that a turn worked in. */
  worktreesOf(turn: string): string[] {
    return [...new Set(this.of(turn).flatMap(({ record }) => record.elsewhere))]
  }

  /** The open steps of all turns. */
  open(): StepRow[] {
    return this.select('WHERE endedAt IS NULL')
  }

  /** The steps that changed something and ended at this checkpoint. */
  endingAt(checkpoint: string): StepRow[] {
    return this.select('WHERE after = ? AND NOT isEmpty', checkpoint)
  }

  /** Newest first. */
  ofCall(call: string): StepRow[] {
    return this.select('WHERE call = ? ORDER BY id DESC', call)
  }

  /** The steps of other turns that may have changed something between two times. */
  besides(turn: string, from: number, to: number): StepRow[] {
    const rest = 'WHERE (endedAt IS NULL OR endedAt > ?) AND startedAt < ? AND turn != ?'
    return this.select(`${rest} AND NOT isEmpty`, from, to, turn)
  }

  /** Adds a step that is open. */
  start(
    step: Pick<StepRow, 'turn' | 'call' | 'before' | 'startedAt'>,
    record: StepRecord,
  ): StepRow {
    const sql = `INSERT INTO steps VALUES (NULL, @turn, @call, @before, NULL, @startedAt, NULL, 0, 0, @record)`
    this.db.run(sql, { ...step, record: packRecord(record) })
    return this.select('WHERE id = last_insert_rowid()')[0]!
  }

  close({ id, after, endedAt, isEndKnown, isEmpty, record }: StepRow): void {
    const sql = `UPDATE steps SET after = ?, endedAt = ?, isEndKnown = ?, isEmpty = ?, record = ?
      WHERE id = ?`
    this.db.run(sql, after, endedAt, isEndKnown, isEmpty, packRecord(record), id)
  }

  /** For a turn that turns out to have tool events after all. */
  removeWholeTurn(turn: string): void {
    this.db.run('DELETE FROM steps WHERE turn = ? AND call IS NULL AND endedAt IS NULL', turn)
  }

  /** Keeps the calls that a notification may still name. */
  removeEmpty(turn: string): void {
    for (const { id, record } of this.select('WHERE turn = ? AND isEmpty', turn))
      if (!record.isBackground) this.db.run('DELETE FROM steps WHERE id = ?', id)
  }

  private select(clauses: string, ...values: (string | number)[]): StepRow[] {
    return this.db.all<StoredRow>(`SELECT * FROM steps ${clauses}`, ...values).map((row) => {
      const record = unpackRecord<StepRecord>(row.record)
      // Without its record, a step may own whatever its checkpoints differ in, so its undo asks.
      const unknown = { tool: null, summary: '', elsewhere: [] }
      return record ? { ...row, record } : { ...row, isEndKnown: 0, record: unknown }
    })
  }
}
