// The table of checkpoints.
import { digest } from '../../system/digest.js'
import type { Database } from '../../system/sqlite.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Move } from '../../worktree/rewrite/rewrite.js'
import { damaged } from './damage.js'
import type { Journal, Origin } from './journal-file.js'
import { invert, packRecord, unpackRecord } from './opaque.js'
import type { Manifest } from './snapshot.js'

export const ID_PREFIX = 'ckpt_'

export interface CheckpointRow {
  seq: number
  id: string
  createdAt: string
  origin: Origin
  label: string | null
  agent: string | null
  session: string | null
  /** From format 2: a hash of the agent's id for the turn that this checkpoint starts or ends. */
  turn: string | null
  /** From format 2: whether it ends a turn whose start was never recorded. */
  lacksTurnStart: number
  /** Whether it can be the default, and is counted by `@N`. */
  offered: number
  /** The next checkpoint's parent: this one, or the target of the restore that saved this one. */
  position: string
  filesChanged: number
  size: number
  /** Whether a large file's backup was dropped from it, to keep the store's size limit. */
  hasDropped: number
  /** Null once promoted. A checkpoint that has a base is active. */
  base: string | null
}

/** How to take a rollback back. It is kept with the checkpoint that the rollback saved. */
export interface Undo {
  paths: TreePath[]
  indexPaths: TreePath[]
  moves: Move[]
}

/** The parts of a checkpoint that are read only when needed. */
export interface Records {
  journal: Journal
  manifest?: Manifest
  undo?: Undo
}

type StoredRow = Omit<CheckpointRow, 'label' | 'agent' | 'session'> &
  Record<'label' | 'agent' | 'session', Buffer | null>
type Value = string | number | Buffer | null

const SELECT = `SELECT seq, id, createdAt, origin, label, agent, session, turn, lacksTurnStart,
  offered, position, filesChanged, size, hasDropped, base FROM checkpoints`
const IS_OF_TURN = "origin IN ('turn-start', 'turn-end')"

export class Checkpoints {
  constructor(private readonly db: Database) {}

  byId(id: string): CheckpointRow | undefined {
    return this.first('WHERE id = ?', id)
  }

  /** At most five matches, which is enough to report an ambiguous prefix. */
  withIdPrefix(start: string): CheckpointRow[] {
    return this.select('WHERE id >= ? AND id < ? LIMIT 5', start, `${start}~`)
  }

  /** The newest checkpoint with this label, preferring active ones that do not end a turn. */
  byLabel(label: string, session?: string): CheckpointRow | undefined {
    const [narrowed, values] = inSession(session)
    const order = "ORDER BY origin != 'turn-end' AND base IS NOT NULL DESC, seq DESC"
    return this.first(`WHERE label = ? ${narrowed} ${order}`, invertText(label), ...values)
  }

  /** The checkpoint that `@N` names, where N is `back`. */
  offeredAt(back: number, session?: string): CheckpointRow | undefined {
    const [narrowed, values] = inSession(session)
    return this.first(
      `WHERE offered ${narrowed} ORDER BY seq DESC LIMIT 1 OFFSET ?`,
      ...values,
      back,
    )
  }

  newest(): CheckpointRow | undefined {
    return this.first('ORDER BY seq DESC')
  }

  /** A negative `limit` means all. `without` are the origins to leave out. */
  newestFirst(limit = -1, session?: string, without: Origin[] = ['step']): CheckpointRow[] {
    const [narrowed, values] = inSession(session)
    const rest = `WHERE origin NOT IN (SELECT value FROM json_each(?)) ${narrowed} ORDER BY seq DESC LIMIT ?`
    return this.select(rest, JSON.stringify(without), ...values, limit)
  }

  /** Oldest first. */
  active(): CheckpointRow[] {
    return this.select('WHERE base IS NOT NULL ORDER BY seq')
  }

  newestActive(): CheckpointRow | undefined {
    return this.first('WHERE base IS NOT NULL ORDER BY seq DESC')
  }

  nextActive({ seq }: CheckpointRow): CheckpointRow | undefined {
    return this.first('WHERE seq > ? AND base IS NOT NULL ORDER BY seq', seq)
  }

  /** The checkpoint that was saved by the newest rollback not yet taken back. */
  newestUndoable(): CheckpointRow | undefined {
    return this.first('WHERE undo IS NOT NULL ORDER BY seq DESC')
  }

  /** Automatic checkpoints and audit records from before `time`, oldest first. */
  expirable(time: string, limit: number): CheckpointRow[] {
    const rest = "WHERE (origin != 'asked' OR base IS NULL) AND createdAt < ? ORDER BY seq LIMIT ?"
    return this.select(rest, time, limit)
  }

  /** The checkpoints of steps from before `time`, oldest first. */
  stepsBefore(time: string, limit: number): CheckpointRow[] {
    return this.select("WHERE origin = 'step' AND createdAt < ? ORDER BY seq LIMIT ?", time, limit)
  }

  /** Active checkpoints that stand for a turn which the table of turns lacks, oldest first. */
  ofUnlistedTurns(): CheckpointRow[] {
    const unlisted = `SELECT id FROM checkpoints
      WHERE (origin = 'turn-start' OR lacksTurnStart) AND id NOT IN (SELECT id FROM turns)`
    return this.select(`WHERE id IN (${unlisted}) AND base IS NOT NULL ORDER BY seq`)
  }

  /** The next active start or end of a turn in a checkpoint's session. */
  nextOfSession({ seq, session }: CheckpointRow): CheckpointRow | undefined {
    const rest = `WHERE seq > ? AND base IS NOT NULL AND ${IS_OF_TURN} AND session IS ? ORDER BY seq`
    return this.first(rest, seq, invertText(session))
  }

  /** What the rollbacks since `time` saved, unless they were taken back. Oldest first. */
  undoableSince(time: string): CheckpointRow[] {
    return this.select('WHERE undo IS NOT NULL AND createdAt > ? ORDER BY seq', time)
  }

  /** Reads one of a checkpoint's records, and throws if it is missing or damaged. */
  read<Part extends keyof Records>(id: string, part: Part): Required<Records>[Part] {
    const sql = `SELECT ${part} AS packed FROM checkpoints WHERE id = ?`
    const packed = this.db.get<{ packed: Buffer | null }>(sql, id)?.packed
    const record = packed && unpackRecord<Required<Records>[Part]>(packed)
    if (record) return record
    const state = packed ? 'damaged' : 'missing'
    throw damaged(`manifest_${state}`, `the ${part} of '${id}' in '${this.db.file}' is ${state}`)
  }

  /** The stored `size` is the row's plus that of the packed manifest. */
  insert(row: Omit<CheckpointRow, 'hasDropped'>, { journal, manifest, undo }: Records): void {
    const packed = manifest ? packRecord(manifest) : null
    this.db.run(
      `INSERT INTO checkpoints VALUES (@seq, @id, @createdAt, @origin, @label, @agent, @session, @turn,
         @lacksTurnStart, @offered, @position, @filesChanged, @size, 0, @base, @journal, @undo, @manifest)`,
      {
        ...row,
        label: invertText(row.label),
        agent: invertText(row.agent),
        session: invertText(row.session),
        size: row.size + (packed?.length ?? 0),
        journal: packRecord(journal),
        undo: undo ? packRecord(undo) : null,
        manifest: packed,
      },
    )
  }

  setJournal(journal: Journal): void {
    const sql = 'UPDATE checkpoints SET journal = ? WHERE id = ?'
    this.db.run(sql, packRecord(journal), journal.checkpointId)
  }

  /** If the rollback undid a turn, that turn counts again. */
  markRedone(id: string): void {
    this.db.run('UPDATE checkpoints SET undo = NULL WHERE id = ?', id)
    const sql = `UPDATE turns SET undoneAt = NULL, undoneBy = NULL
      WHERE undoneAt IS NOT NULL AND undoneBy = ?`
    this.db.run(sql, id)
  }

  markDroppedFrom(id: string): void {
    this.db.run('UPDATE checkpoints SET hasDropped = 1 WHERE id = ?', id)
  }

  stopOffering(id: string): void {
    this.db.run('UPDATE checkpoints SET offered = 0 WHERE id = ?', id)
  }

  /** Leaves only the audit record. A turn that it began can no longer be undone. */
  markPromoted(id: string): void {
    this.setJournal({ ...this.read(id, 'journal'), status: 'promoted' })
    this.db.run(
      'UPDATE checkpoints SET manifest = NULL, base = NULL, undo = NULL, offered = 0, size = 0 WHERE id = ?',
      id,
    )
    this.db.run('DELETE FROM turns WHERE id = ?', id)
  }

  remove(id: string): void {
    this.db.run('DELETE FROM checkpoints WHERE id = ?', id)
  }

  private first(clauses: string, ...values: Value[]): CheckpointRow | undefined {
    const row = this.db.get<StoredRow>(`${SELECT} ${clauses}`, ...values)
    return row && readable(row)
  }

  private select(clauses: string, ...values: Value[]): CheckpointRow[] {
    return this.db.all<StoredRow>(`${SELECT} ${clauses}`, ...values).map(readable)
  }
}

/** A session's name is stored as its hash if it looks like a credential. */
export function inSession(session: string | undefined): [clause: string, values: Value[]] {
  if (session === undefined) return ['', []]
  return ['AND session IN (?, ?)', [invertText(session), invertText(digest(session))]]
}

function invertText(text: string | null): Buffer | null {
  return text ? invert(Buffer.from(text)) : null
}

function readable(row: StoredRow): CheckpointRow {
  const show = (bytes: Buffer | null): string | null => bytes && invert(bytes).toString()
  return { ...row, label: show(row.label), agent: show(row.agent), session: show(row.session) }
}
