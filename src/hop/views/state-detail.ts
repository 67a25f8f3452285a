import { type FileChange, fileChanges } from '../../git/diff/patches.js'
import { attemptNameOf } from '../attempts/names.js'
import type { Project } from '../project.js'
import type { Prompt } from '../store/prompts.js'
import type { Proof } from '../store/proof-format.js'
import type { EdgeType } from '../store/state-format.js'
import { type Entry, entryOf } from './entries.js'
import { type Check, evidenceOf } from './evidence.js'
import { promptsBehind } from './prompts.js'
import { selectState, shownChangeOf } from './select.js'

export interface StateDetail {
  state: Entry
  /** The later states that have an edge to it. */
  later: { type: EdgeType; id: string }[]
  prompts: Prompt[]
  answer: string | null
  /** The files that changed since the state's base. */
  files: FileChange[]
  /** `gc --forget` has dropped its content, so `files` is empty. */
  forgotten: boolean
  /** `batchNames` holds the names of the attempts in `checkedWith`. */
  evidence: (Check & { batchNames: string[] })[]
  proof: Proof | null
}

export async function stateDetail(
  project: Project,
  options: { state?: string } = {},
): Promise<StateDetail> {
  const state = selectState(project, options.state)
  const [files] = await fileChanges(project.repository, [shownChangeOf(project, state)])
  const checks = evidenceOf(project, state)
  return {
    state: entryOf(project, state, checks),
    later: project.states.edgesTo(state.id),
    prompts: promptsBehind(project, state),
    answer: project.attempts.answerOf(state.attemptId),
    files: files!,
    forgotten: project.forgotten.has(state),
    evidence: checks.map((check) => ({
      ...check,
      batchNames: check.checkedWith.map((id) => attemptNameOf(project, project.states.get(id))),
    })),
    proof: project.states.proofOf(state.id) ?? null,
  }
}
