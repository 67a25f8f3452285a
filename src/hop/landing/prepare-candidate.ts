// Makes an input into the commit that `git commit` would have made on top of an accepted state.
import type { Merged } from '../../git/diff/merge.js'
import type { Project } from '../project.js'
import { newStateId } from '../proof/create-state.js'
import type { Input } from '../store/proof-format.js'
import type { State, UnsavedState } from '../store/state-format.js'
import { buildAcceptedState, commitMessage, type Labels, mergeAndProve } from './candidate.js'
import { passGates } from './hooks-and-check.js'

export interface CandidateRequest {
  input: Input
  labels: Labels
  /** Skips the hooks that `git commit --no-verify` skips. */
  noVerify?: boolean
}

export interface Prepared {
  /** Its tree is the one that the hooks left, and so the one to check. */
  unsaved: UnsavedState
  notes: string[]
}

/**
 * Merges, runs the commit hooks, has the result verified, and writes the commit. No state is
 * stored, so the result may be dropped, and `head` may itself be a candidate.
 */
export async function prepareCandidate(
  project: Project,
  head: State,
  { input, labels, noVerify }: CandidateRequest,
  beforeHooks?: (tree: string) => Promise<void>,
): Promise<Prepared | { conflicted: Merged }> {
  const merged = await mergeAndProve(project, head, input)
  if ('conflicted' in merged) return merged
  const { proof } = merged
  await beforeHooks?.(proof.tree)
  const id = newStateId('accepted')
  const owners = { attemptId: labels.attemptId, stateId: input.state }
  const draft = { head, tree: proof.tree, message: commitMessage(id, labels), ...owners }
  const { message, notes = [] } = await passGates(project, { noVerify }, draft)
  return { unsaved: await buildAcceptedState(project, { id, head, proof, message, labels }), notes }
}
