import type { Project } from '../project.js'
import { allAttempts, answerOf, type Attempt } from '../store/attempts.js'
import { type AuditEvent, auditEvents } from '../store/audit.js'
import { allEvidence, type Evidence } from '../store/evidence.js'
import { promptText } from '../store/prompts.js'
import type { Proof } from '../store/proof-format.js'
import type { Edge, State } from '../store/state.js'
import { allStates, edgesOf, proofOf } from '../store/states.js'
import { selectTask } from './select.js'

const EXPORT_VERSION = 1

/** Each list is oldest first. */
export interface Export {
  version: number
  attempts: (Attempt & { answer: string | null })[]
  states: (State & { prompt: string | null; edges: Edge[]; proof: Proof | null })[]
  evidence: Evidence[]
  audit: AuditEvent[]
}

/** The whole record at one moment, or with `state`, that of its task. */
export function exportRecord(project: Project, { state }: { state?: string } = {}): Export {
  const taskId = selectTask(project, state)
  return project.database.snapshot(() => ({
    version: EXPORT_VERSION,
    attempts: allAttempts(project, taskId).map((each) => ({
      ...each,
      answer: answerOf(project, each.id),
    })),
    states: allStates(project, taskId).map((each) => ({
      ...each,
      prompt: promptText(project, each.id),
      edges: edgesOf(project, each.id),
      proof: proofOf(project, each.id) ?? null,
    })),
    evidence: allEvidence(project, taskId),
    audit: auditEvents(project, taskId),
  }))
}
