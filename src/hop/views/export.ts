import { type Attempt, selectAttempts } from '../store/attempts.js'
import { type Evidence, selectEvidence } from '../store/evidence.js'
import type { Project } from '../project.js'
import type { Proof } from '../proof/proof.js'
import { edgesOf, proofOf, selectStates } from '../store/states.js'
import type { Edge, State } from '../store/state.js'
import { answerOf } from './prompts.js'
import { taskMeant } from './subject.js'

const EXPORT_VERSION = 1

/** Each list is oldest first. */
export interface Export {
  version: number
  attempts: (Attempt & { answer: string | null })[]
  states: (State & { prompt: string | null; edges: Edge[]; proof: Proof | null })[]
  evidence: Evidence[]
  audit: { at: number; event: string; subject: string | null; detail: unknown }[]
}

/** The whole record at one moment, or with `state`, that of its task. */
export function exportRecord(project: Project, { state }: { state?: string } = {}): Export {
  const { database } = project
  const task = state === undefined ? [] : [taskMeant(project, state)]
  const only = (condition: string): string => (task.length > 0 ? `WHERE ${condition}` : '')
  const attemptIds = 'SELECT id FROM attempts WHERE task_id = ?'
  const subjects = `SELECT id FROM states WHERE task_id = ? UNION ${attemptIds}
    UNION SELECT id FROM evidence WHERE attempt_id IN (${attemptIds})`
  const promptOf = (id: string): string | null =>
    database.get<{ text: string }>('SELECT text FROM prompts WHERE state_id = ?', id)?.text ?? null

  return database.snapshot(() => ({
    version: EXPORT_VERSION,
    attempts: selectAttempts(project, `${only('task_id = ?')} ORDER BY rowid`, ...task).map(
      (attempt) => ({ ...attempt, answer: answerOf(project, attempt.id) }),
    ),
    states: selectStates(project, `${only('task_id = ?')} ORDER BY seq`, ...task).map((each) => ({
      ...each,
      prompt: promptOf(each.id),
      edges: edgesOf(project, each.id),
      proof: proofOf(project, each.id) ?? null,
    })),
    evidence: selectEvidence(
      project,
      `${only(`attempt_id IN (${attemptIds})`)} ORDER BY +seq`,
      ...task,
    ),
    audit: database
      .all<Export['audit'][number] & { detail: string }>(
        `SELECT at, event, subject, detail FROM audit ${only(`subject IN (${subjects})`)} ORDER BY +seq`,
        ...[...task, ...task, ...task],
      )
      .map((event) => ({ ...event, detail: JSON.parse(event.detail) as unknown })),
  }))
}
