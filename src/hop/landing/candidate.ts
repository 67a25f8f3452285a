// A candidate is an input merged onto the accepted head, and not accepted yet. This file merges it,
// has it verified, writes its commit, and makes it the head.
import type { Merged } from '../../git/diff/merge.js'
import { mergeInProcess } from '../../git/diff/merge-in-process.js'
import { isAncestor, notAncestorsOf, writeUserCommit } from '../../git/objects/commits.js'
import { treeChanges } from '../../git/objects/trees.js'
import type { Repository } from '../../git/repository/repository.js'
import { ProofError } from '../../system/errors.js'
import type { Project } from '../project.js'
import { buildState, type NewState, storeStates } from '../proof/create-state.js'
import { makeProof } from '../proof/proof.js'
import { mergeByGit, type Verified, verify, verifyCommit } from '../proof/verify.js'
import { historyOf, type Input } from '../store/proof-format.js'
import type { Origin, State, UnsavedState } from '../store/state-format.js'
import { isUnborn } from '../store/unborn.js'

/** The parts of an accepted state that describe it: whose work it is, its summary and its edges. */
export type Labels = Pick<NewState, 'taskId' | 'attemptId' | 'agent' | 'summary' | 'edges'>

/** Merges `input` onto `head`. Returns the verified proof of the result, or else the conflicts. */
export async function mergeAndProve(
  project: Project,
  head: State,
  input: Input,
): Promise<{ proof: Verified } | { conflicted: Merged }> {
  const prove = async (tree: string): Promise<{ proof: Verified }> => ({
    proof: await proveTree(project, head.branch!, head, input, tree),
  })
  const sides = { base: input.baseTree, ours: head.tree, theirs: input.tree }
  const tree = await mergeInProcess(project.repository, sides)
  try {
    if (tree) return await prove(tree)
  } catch (error) {
    if (!(error instanceof ProofError && error.code === 'unauthorized_change')) throw error
  }
  // libgit2 could not merge, or merged otherwise than Git does. Git's outcome stands.
  const gitsMerge = await mergeByGit(project, head, input)
  return gitsMerge.conflicts.length > 0 ? { conflicted: gitsMerge } : prove(gitsMerge.tree)
}

/**
 * Returns a verified proof that `tree` is `head` with `input` applied, and then the hook's change
 * that `derived` records. Throws a ProofError.
 */
export async function proveTree(
  project: Project,
  branch: string,
  head: State | undefined,
  input: Input,
  tree: string,
  derived?: UnsavedState,
): Promise<Verified> {
  const baseTree = head?.tree ?? tree
  const changes = await treeChanges(project.repository, baseTree, tree)
  const hook = derived && { ...derived.proof!.inputs[0]!, state: derived.state.id }
  return verify(project, branch, head, makeProof(baseTree, tree, input, changes, hook), derived)
}

export interface Candidate {
  id: string
  head: State
  proof: Verified
  message: string
  labels: Labels
}

/** Writes the user's commit for a candidate, and builds its state. */
export async function buildAcceptedState(
  project: Project,
  candidate: Candidate,
): Promise<UnsavedState> {
  const { id, head, proof, labels } = candidate
  const commit = await commitFor(project, candidate)
  await verifyCommit(project.repository, head, commit, proof)
  const accepted = { id, commit, proof, origin: proof.inputs[0]!.kind as Origin }
  const wanted = { ...labels, kind: 'accepted' as const, tree: proof.tree, base: head, accepted }
  return buildState(project.repository, wanted)
}

/** Stores a state as the head of its lineage. Needs the acceptance lock. */
export async function acceptState(
  project: Project,
  unsaved: UnsavedState,
  inTransaction?: (state: State) => void,
): Promise<State> {
  await acceptStates(project, [unsaved], () => inTransaction?.(unsaved.state))
  return unsaved.state
}

/** As `acceptState`, for states that each build on the one before. All are accepted, or none. */
export function acceptStates(
  project: Project,
  unsaved: readonly UnsavedState[],
  inTransaction?: () => void,
): Promise<void> {
  return storeStates(project, unsaved, () => {
    for (const { state, edges } of unsaved) {
      project.lineages.advanceHead(state)
      project.replays.clear(edges)
    }
    inTransaction?.()
  })
}

/** The summary, then the trailers. An agent's name cannot add a trailer of its own. */
export function commitMessage(id: string, { summary, agent }: Labels): string {
  const trailers = [`Hop-State: ${id}`]
  if (agent) trailers.push(`Hop-Agent: ${agent.replace(/[\p{Cc}\s]+/gu, ' ').trim()}`)
  const text = (summary ?? '').replace(/\r\n?/g, '\n').replaceAll('\0', '').trim()
  return `${text || id}\n\n${trailers.join('\n')}\n`
}

/**
 * Which commit an input calls for. One that brings new history, as a pull or a merged branch does,
 * gives a fast-forward or a merge commit, whose further parents are `merged`.
 */
export async function planCommit(
  repository: Repository,
  head: State,
  { tree, inputs: [input] }: Verified,
): Promise<{ existing: string } | { merged: string[] }> {
  const { kind, commit } = input!
  const merged = await notAncestorsOf(repository, head.commit, historyOf(input!))
  // An input that changes nothing gives the branch no empty commit.
  if (merged.length === 0) return tree === head.tree ? { existing: head.commit } : { merged }
  const isFastForward =
    kind === 'remote' &&
    tree === input!.tree &&
    (isUnborn(head.commit) || (await isAncestor(repository, head.commit, commit!)))
  return isFastForward ? { existing: commit! } : { merged }
}

async function commitFor(
  { repository, config }: Project,
  { head, proof, message }: Candidate,
): Promise<string> {
  const plan = await planCommit(repository, head, proof)
  if ('existing' in plan) return plan.existing
  const parents = [...(isUnborn(head.commit) ? [] : [head.commit]), ...plan.merged]
  const sign = config.flag('commit.gpgSign', false)
  return writeUserCommit(repository, { tree: proof.tree, parents, message }, { sign })
}
