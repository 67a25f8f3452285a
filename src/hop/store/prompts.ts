// What agents were asked, and which attempt each agent's session is in.
import type { Database } from '../../system/sqlite.js'
import type { State } from './state-format.js'
import type { States } from './states.js'

export interface Prompt {
  id: string
  text: string
  agent: string | null
  createdAt: number
}

export class Prompts {
  constructor(
    private readonly database: Database,
    private readonly states: States,
  ) {}

  moveSessions(from: string, to: string): void {
    this.database.run('UPDATE sessions SET attempt_id = ? WHERE attempt_id = ?', to, from)
  }

  /** `text` must be redacted. The session follows the prompt's attempt from now on. */
  add(state: State, text: string, session?: string): void {
    this.database.run('INSERT INTO prompts (state_id, text) VALUES (?, ?)', state.id, text)
    if (session)
      this.database.run('INSERT OR REPLACE INTO sessions VALUES (?, ?)', session, state.attemptId)
  }

  /** The text of a prompt state, or its first `length` characters. Null for any other state. */
  textOf(id: string, length = 2 ** 30): string | null {
    const sql = 'SELECT substr(text, 1, ?) AS text FROM prompts WHERE state_id = ?'
    return this.database.get<{ text: string }>(sql, length, id)?.text ?? null
  }

  /** The prompts of a state's attempt up to that state, oldest first. */
  upTo({ id, attemptId }: State): Prompt[] {
    const sql = `SELECT id, text, agent, created_at AS createdAt FROM states JOIN prompts ON state_id = id
    WHERE attempt_id = ? AND kind = 'prompt' AND seq <= (SELECT seq FROM states WHERE id = ?)
    ORDER BY seq`
    return this.database.all<Prompt>(sql, attemptId, id)
  }

  firstOf(attemptId: string): State {
    const clauses = "WHERE attempt_id = ? AND kind = 'prompt' ORDER BY seq LIMIT 1"
    return this.states.select(clauses, attemptId)[0]!
  }

  /** A prompt with exactly this text and base, in an attempt that is not finished. */
  findOpen(text: string, baseId: string): State | undefined {
    const clauses = `JOIN prompts ON prompts.state_id = states.id WHERE text = ? AND base_id = ?
    AND attempt_id IN (SELECT id FROM attempts WHERE status IN ('open', 'parked'))`
    return this.states.select(clauses, text, baseId)[0]
  }
}
