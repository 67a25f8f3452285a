import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { AuditEvent } from '../store/audit.js'
import type { Evidence } from '../store/evidence.js'
import type { Proof } from '../store/proof-format.js'
import type { Edge, State } from '../store/state-format.js'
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
    attempts: project.attempts.all(taskId).map((each) => ({
      ...each,
      answer: project.attempts.answerOf(each.id),
    })),
    states: project.states.all(taskId).map((each) => ({
      ...each,
      prompt: project.prompts.textOf(each.id),
      edges: project.states.edgesOf(each.id),
      proof: project.states.proofOf(each.id) ?? null,
    })),
    evidence: project.evidence.all(taskId),
    audit: project.audit.events(taskId),
  }))
}
