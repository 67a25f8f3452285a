// Makes an input into the commit that `git commit` would have made on top of an accepted state.
import type { Merged } from '../../git/diff/merge.js'
import { newerMergeBase, newToBranch } from '../attempts/merged-commits.js'
import type { Project } from '../project.js'
import { newStateId } from '../proof/create-state.js'
import { buildDerivedProposal, noteOnDerived, refuseDerived } from '../proof/derived-proposal.js'
import { unseenHookChanges } from '../proof/merge-over-hooks.js'
import { mergedIn } from '../proof/proof.js'
import type { Input } from '../store/proof-format.js'
import type { State, UnsavedState } from '../store/state-format.js'
import {
  buildAcceptedState,
  commitMessage,
  type Labels,
  mergeAndProve,
  planCommit,
  proveTree,
} from './candidate.js'
import { passCommitHooks } from './commit-hooks.js'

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
  request: CandidateRequest,
  beforeHooks?: (tree: string) => Promise<void>,
): Promise<Prepared | { conflicted: Merged }> {
  const { labels, noVerify } = request
  const branch = head.branch!
  const input = await withHistory(project, request.input, head)
  const built = await mergeAndProve(project, head, input)
  if ('conflicted' in built) return built
  const { tree } = built.proof
  await beforeHooks?.(tree)

  const id = newStateId('accepted')
  const candidate = { ...built, id, head, labels, message: commitMessage(id, labels) }
  const plan = await planCommit(project.repository, head, built.proof)
  if ('existing' in plan)
    return { unsaved: await buildAcceptedState(project, candidate), notes: [] }
  const owners = { attemptId: labels.attemptId, stateId: input.state }
  const draft = { ...plan, ...owners, branch, head, tree, message: candidate.message, noVerify }
  const { message, notes, tree: after } = await passCommitHooks(project, draft)
  if (after === tree) {
    return { unsaved: await buildAcceptedState(project, { ...candidate, message }), notes }
  }

  const change = { ...labels, base: head, source: input.state, before: tree, after }
  const derived = await buildDerivedProposal(project, change)
  const proof = await proveTree(project, branch, head, input, after, derived)
  const edges = [...(labels.edges ?? []), { type: 'lands', target: derived.state.id } as const]
  const hooked = { ...candidate, proof, message, labels: { ...labels, edges } }
  return {
    unsaved: { ...(await buildAcceptedState(project, hooked)), derived },
    notes: [noteOnDerived(derived), ...notes],
  }
}

/** Adds to a proposal's input what its attempt has merged, and what hooks did to its earlier work. */
export async function withHistory(project: Project, input: Input, head: State): Promise<Input> {
  if (input.kind !== 'proposal' && input.kind !== 'reconciliation') return input
  const proposal = project.states.get(input.state!)
  const { id, attemptId, baseId } = proposal
  refuseDerived(project, id)
  const recorded = mergedIn(project, id)
  const merged = newToBranch(project, recorded, attemptId, head.branch!)
  const withMerged = merged.length > 0 ? { ...input, merged } : input
  const base = await newerMergeBase(project, proposal, recorded, head)
  if (base) return { ...withMerged, baseTree: base.tree, mergeBase: base.commit }
  const overHooks = unseenHookChanges(project, attemptId, baseId)
  return overHooks.length > 0 ? { ...withMerged, overHooks } : withMerged
}
