import type { Project } from '../project.js'
import { edgesOf, getState, proposalBehind } from '../store/states.js'
import type { State } from '../store/state.js'

const LONGEST_LINE = 200

export interface Prompt {
  id: string
  text: string
  agent: string | null
  createdAt: number
}

/**
 * What was asked on the way to a state, oldest first. A reconciliation or a replay starts with
 * what was asked of the work that it carries over.
 */
export function promptsBehind(project: Project, state: State): Prompt[] {
  const replayed = edgesOf(project, state.id).find(({ type }) => type === 'replays')
  const source = replayed ? getState(project, replayed.target) : proposalBehind(project, state)
  if (source) return promptsBehind(project, source)

  const own = project.database.all<Prompt>(
    `SELECT id, text, agent, created_at AS createdAt FROM states JOIN prompts ON state_id = id
     WHERE attempt_id = ? AND kind = 'prompt' AND seq <= (SELECT seq FROM states WHERE id = ?)
     ORDER BY seq`,
    state.attemptId,
    state.id,
  )
  const conflicted = own[0] && edgesOf(project, own[0].id).find(({ type }) => type === 'reconciles')
  return conflicted
    ? [...promptsBehind(project, getState(project, conflicted.target)), ...own]
    : own
}

export function promptLine({ database }: Project, id: string): string {
  const sql = `SELECT substr(text, 1, ${LONGEST_LINE + 1}) AS text FROM prompts WHERE state_id = ?`
  return firstLine(database.get<{ text: string }>(sql, id)?.text ?? '')
}

export function firstLine(text: string): string {
  const characters = [...text.split('\n', 1)[0]!]
  return characters.slice(0, LONGEST_LINE).join('') + (characters.length > LONGEST_LINE ? '…' : '')
}

/** The agent's final answer, if it gave one. */
export function answerOf({ database }: Project, attemptId: string | null): string | null {
  const sql = 'SELECT answer FROM attempts WHERE id = ?'
  return database.get<{ answer: string | null }>(sql, attemptId)?.answer ?? null
}
