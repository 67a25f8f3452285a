import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { State } from '../store/state-format.js'

/** The attempt's newest proposal that has landed, as it is or through a reconciliation. */
export function landedProposal(project: Project, attemptId: string): State | undefined {
  return project.states.proposalsOf(attemptId).find(({ id }) => project.states.landingOf(id))
}

/** What the attempt's unlanded work starts from: its base, or what has landed on that base. */
export function landedTree(project: Project, { id, baseId }: Attempt, branch?: string): string {
  return (project.states.lastLandedProposal(id, baseId, branch) ?? project.states.get(baseId)).tree
}

/** Whether all of the attempt's work has landed, given that its content is now `tree`. */
export function isAllLanded(project: Project, attempt: Attempt, tree: string): boolean {
  return tree === landedTree(project, attempt) || tree === landedProposal(project, attempt.id)?.tree
}
