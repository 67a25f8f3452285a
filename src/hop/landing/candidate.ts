// From an input to an accepted state: merge, verify, commit, and swap the head.
import { isAncestor, writeUserCommit } from '../../git/objects/commits.js'
import { mergeInProcess } from '../../git/diff/merge-in-process.js'
import type { Merged } from '../../git/diff/merge.js'
import { treeChanges } from '../../git/objects/trees.js'
import { ProofError } from '../../system/errors.js'
import type { Project } from '../project.js'
import { type Input, makeProof } from '../proof/proof.js'
import { rulingOn, type Verified, verify, verifyCommit } from '../proof/verify.js'
import { type Draft, draftState, type NewState, storeState } from '../proof/create-state.js'
import { advanceHead } from '../store/lineage.js'
import { payOwed } from '../store/pending-replays.js'
import type { Origin, State } from '../store/state.js'
import { UNBORN } from '../store/unborn.js'

/** What an accepted state says of itself. */
export type Labels = Pick<NewState, 'taskId' | 'attemptId' | 'agent' | 'summary' | 'edges'>

/** Merges `input` onto `head`, and has the result verified. */
export async function buildCandidate(
  project: Project,
  head: State,
  input: Input,
): Promise<{ proof: Verified } | { conflicted: Merged }> {
  const prove = async (tree: string): Promise<{ proof: Verified }> => {
    const changes = await treeChanges(project.repository, head.tree, tree)
    const proof = makeProof(head.tree, tree, input, changes)
    return { proof: await verify(project, head.branch!, head, proof) }
  }
  const sides = { base: input.baseTree, ours: head.tree, theirs: input.tree }
  const tree = await mergeInProcess(project.repository, sides)
  try {
    if (tree) return await prove(tree)
  } catch (error) {
    if (!(error instanceof ProofError && error.code === 'unauthorized_change')) throw error
  }
  // libgit2 could not merge, or merged otherwise than Git does. Git's outcome stands.
  const ruling = await rulingOn(project, head, input)
  return ruling.conflicts.length > 0 ? { conflicted: ruling } : prove(ruling.tree)
}

export interface Candidate {
  id: string
  head: State
  proof: Verified
  message: string
  labels: Labels
}

/** Writes the user's commit for a candidate, and drafts its state. */
export async function draftAccepted(project: Project, candidate: Candidate): Promise<Draft> {
  const { id, head, proof, labels } = candidate
  const commit = await commitFor(project, candidate)
  await verifyCommit(project, head, commit, proof)
  const accepted = { id, commit, proof, origin: proof.inputs[0]!.kind as Origin }
  return draftState(project, {
    ...labels,
    kind: 'accepted',
    tree: proof.tree,
    base: head,
    accepted,
  })
}

/** Makes a draft the head of its lineage. Needs the acceptance lock. */
export function admit(
  project: Project,
  draft: Draft,
  alongside?: (state: State) => void,
): Promise<State> {
  return storeState(project, draft, (state) => {
    advanceHead(project, state)
    payOwed(project, draft.edges)
    alongside?.(state)
  })
}

/** The summary, then the trailers. An agent's name cannot add a trailer of its own. */
export function commitMessage(id: string, { summary, agent }: Labels): string {
  const trailers = [`Hop-State: ${id}`]
  if (agent) trailers.push(`Hop-Agent: ${agent.replace(/[\p{Cc}\s]+/gu, ' ').trim()}`)
  const text = (summary ?? '').replace(/\r\n?/g, '\n').replaceAll('\0', '').trim()
  return `${text || id}\n\n${trailers.join('\n')}\n`
}

async function commitFor(
  { repository, config }: Project,
  { head, proof, message }: Candidate,
): Promise<string> {
  const { tree } = proof
  const { commit: other, tree: theirTree, kind } = proof.inputs[0]!
  const parents = head.commit === UNBORN ? [] : [head.commit]
  if (other && !(await isAncestor(repository, other, head.commit))) {
    const mayFastForward = kind === 'remote' && tree === theirTree
    const follows = async (): Promise<boolean> =>
      parents.length === 0 || isAncestor(repository, head.commit, other)
    if (mayFastForward && (await follows())) return other
    parents.push(other)
  } else if (tree === head.tree) {
    // The branch has all of it already, and gets no empty commit.
    return head.commit
  }
  const sign = config.flag('commit.gpgSign', false)
  return writeUserCommit(repository, { tree, parents, message }, { sign })
}
