// A reconciliation's source is the attempt whose proposal conflicted.
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'

/** The attempt, then its source if it has one, then that one's source, and so on. */
export function withSources(project: Project, attempt: Attempt): Attempt[] {
  const conflicted = project.states.edgeTarget(project.prompts.firstOf(attempt.id).id, 'reconciles')
  if (conflicted?.kind !== 'proposal') return [attempt]
  return [attempt, ...withSources(project, project.attempts.get(conflicted.attemptId!))]
}
