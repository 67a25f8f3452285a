// Who put a commit on the branch.
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'

/** `landed`: Hop made it from a proposal, an undo or a pull. */
export type Authorship = 'landed' | 'captured' | 'own'

export function authorshipOf(project: Project, commit: string): Authorship {
  const first = project.states.firstWithCommit(commit)
  if (first && madeItsCommit(project, first)) return sourceOf(project, first)
  const branched = project.taskBranches.stateOf(commit)
  return branched ? sourceOf(project, branched) : 'own'
}

/** Whether Hop wrote the state's commit, which it does not for an import or a fast-forward. */
function madeItsCommit(project: Project, { id, origin, commit }: State): boolean {
  if (!origin || origin === 'initial') return false
  return project.states.proofOf(id)?.inputs[0]?.commit !== commit
}

/** Whether a state was landed or captured, following replays back to the original. */
function sourceOf(project: Project, state: State): Authorship {
  const replayed = project.states.edgeTarget(state.id, 'replays')
  if (replayed) return sourceOf(project, replayed)
  return state.origin === 'capture' ? 'captured' : 'landed'
}
