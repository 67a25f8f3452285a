// The table of agents' turns. A turn's prompt, agent and session are those of its first checkpoint.
import type { Database } from '../../system/sqlite.js'
import { inSession } from './checkpoints.js'

export interface TurnRow {
  /** The id of its first checkpoint. If the start was never recorded, that is the one at its end. */
  id: string
  /** The turn's id in the worktree where it began, which all its worktrees share. */
  homeId: string
  /** A hash of what tells its session from others. */
  conversation: string
  /** A hash of the agent's id for the turn. */
  key: string | null
  /** `interrupted`: the session went on, or ended, with no word of this turn's end. */
  state: 'open' | 'ended' | 'interrupted'
  /** Whether the session reports its tool calls. If not, the whole turn is one step. */
  hasSteps: number
  /** The checkpoint at its latest event. */
  last: string
  /** When it last got a prompt, and when it last had any event. See `Turns.now`. */
  promptedAt: number
  activeAt: number
  undoneAt: number | null
  /** The checkpoint that its undo saved. Null if that changed no file in this worktree. */
  undoneBy: string | null
  /** Whether its undo changed files in any of its worktrees. */
  undidFiles: number
}

const SELECT = `SELECT turns.* FROM turns CROSS JOIN checkpoints USING (id)`

export class Turns {
  constructor(private readonly db: Database) {}

  /** Milliseconds since the epoch, but later than every event so far, so that times order events. */
  now(): number {
    const { at } = this.db.get<{ at: number | null }>('SELECT max(activeAt) AS at FROM turns')!
    return Math.max(Date.now(), (at ?? 0) + 0.001)
  }

  byId(id: string): TurnRow | undefined {
    return this.db.get('SELECT * FROM turns WHERE id = ?', id)
  }

  /** This worktree's part of a turn. */
  byHomeId(homeId: string): TurnRow | undefined {
    return this.db.get('SELECT * FROM turns WHERE homeId = ? ORDER BY promptedAt DESC', homeId)
  }

  byKey(conversation: string, key: string): TurnRow | undefined {
    const sql = 'SELECT * FROM turns WHERE conversation = ? AND key = ? ORDER BY promptedAt DESC'
    return this.db.get(sql, conversation, key)
  }

  /** The turn that last got one of the session's prompts. */
  currentOf(conversation: string): TurnRow | undefined {
    const sql = 'SELECT * FROM turns WHERE conversation = ? ORDER BY promptedAt DESC'
    return this.db.get(sql, conversation)
  }

  /** A negative `limit` means all. */
  newestFirst(limit: number, session?: string): TurnRow[] {
    const [narrowed, values] = inSession(session)
    const sql = `${SELECT} WHERE TRUE ${narrowed} ORDER BY seq DESC LIMIT ?`
    return this.db.all(sql, ...values, limit)
  }

  /** The turns that may have something to undo, starting with the one that last changed anything. */
  undoable(session?: string): TurnRow[] {
    const [narrowed, values] = inSession(session)
    const changedAt = `SELECT max(iif(isEndKnown, endedAt, startedAt)) FROM steps
      WHERE steps.turn = turns.id AND NOT isEmpty`
    const sql = `${SELECT} WHERE undoneAt IS NULL ${narrowed} AND (origin = 'turn-end' OR (${changedAt}))
      ORDER BY coalesce((${changedAt}), activeAt) DESC`
    return this.db.all(sql, ...values)
  }

  /** Most recently undone first. */
  undoneSince(time: number): TurnRow[] {
    return this.db.all('SELECT * FROM turns WHERE undoneAt > ? ORDER BY undoneAt DESC', time)
  }

  insert(turn: Omit<TurnRow, 'undoneAt' | 'undoneBy' | 'undidFiles'>): TurnRow {
    const sql = `INSERT INTO turns VALUES (@id, @homeId, @conversation, @key, @state, @hasSteps, @last,
      @promptedAt, @activeAt, NULL, NULL, 0)`
    this.db.run(sql, { ...turn })
    return this.byId(turn.id)!
  }

  /** Changes the turn here and in store.db. */
  update(turn: TurnRow, to: Partial<TurnRow>): void {
    const sql = `UPDATE turns SET homeId = @homeId, conversation = @conversation, key = @key, state = @state, hasSteps = @hasSteps,
      last = @last, promptedAt = @promptedAt, activeAt = @activeAt, undoneAt = @undoneAt,
      undoneBy = @undoneBy, undidFiles = @undidFiles WHERE id = @id`
    this.db.run(sql, { ...Object.assign(turn, to) })
  }
}
