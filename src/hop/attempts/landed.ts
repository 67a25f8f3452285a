import type { Project } from '../project.js'
import { getState, landingOf, lastLandedProposal, selectStates } from '../store/states.js'
import type { State } from '../store/state.js'
import type { Attempt } from '../store/attempts.js'

/** The attempt's newest proposal that has landed, as it is or through a reconciliation. */
export function landedProposal(project: Project, attemptId: string): State | undefined {
  const clauses = "WHERE attempt_id = ? AND kind = 'proposal' ORDER BY seq DESC"
  return selectStates(project, clauses, attemptId).find(({ id }) => landingOf(project, id))
}

/** What the attempt's unlanded work starts from: its base, or what has landed on that base. */
export function landedTree(project: Project, { id, baseId }: Attempt, branch?: string): string {
  return (lastLandedProposal(project, id, baseId, branch) ?? getState(project, baseId)).tree
}

/** Whether `tree`, as the attempt's content, holds nothing that the accepted line has not had. */
export function isAllLanded(project: Project, attempt: Attempt, tree: string): boolean {
  return tree === landedTree(project, attempt) || tree === landedProposal(project, attempt.id)?.tree
}
