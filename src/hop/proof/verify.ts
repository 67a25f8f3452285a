// The independent verifier. Candidates are built in-process, with our tree code and libgit2's
// merge. This module uses neither: it asks Git's plumbing what differs, and what a merge gives.
import { mergeCommits, type Merged } from '../../git/diff/merge.js'
import { diffManyTrees, diffTrees } from '../../git/diff/tree-listing.js'
import { readCommit } from '../../git/objects/commits.js'
import type { GitChange } from '../../git/objects/entry.js'
import { branchName } from '../../git/refs/branch-name.js'
import type { Repository } from '../../git/repository/repository.js'
import { pathText } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { historyOf, type Input, type Proof, PROOF_VERSION } from '../store/proof-format.js'
import type { State, UnsavedState } from '../store/state-format.js'
import { isUnborn } from '../store/unborn.js'
import { mergeOverHooks } from './merge-over-hooks.js'
import { disproved, manifestOf } from './proof.js'
import { requireAuthority, treeBeforeHook } from './verify-input.js'

/** Only the verifier makes these, and an accepted state cannot be built without one. */
export type Verified = Proof & { readonly verified: unique symbol }

/**
 * Proves that `proof.tree` is `head` with the proof's input applied, then the hook's change that
 * `derived` records, and nothing else. A branch's first state has no head. Throws a ProofError.
 */
export async function verify(
  project: Project,
  branch: string,
  head: State | undefined,
  proof: Proof,
  derived?: UnsavedState,
): Promise<Verified> {
  const [input, hook, ...others] = proof.inputs
  if (proof.version !== PROOF_VERSION || !input || others.length > 0 || (hook && !derived)) {
    throw disproved('proof_malformed', 'it does not name exactly one input')
  }
  if (proof.baseTree !== (head?.tree ?? proof.tree)) {
    throw disproved('proof_malformed', 'it is not built on the accepted head')
  }
  const mergedTree = treeBeforeHook(proof, derived)
  await requireAuthority(project, branch, input)
  const proofs = [proof, ...proposalProof(project, input), ...(hook ? [derived!.proof!] : [])]
  const [gitsMerge] = await Promise.all([
    mergeByGit(project, head, input),
    verifyManifests(project.repository, proofs),
  ])
  const strays = [
    ...gitsMerge.conflicts,
    ...(await diffTrees(project.repository, gitsMerge.tree, mergedTree)),
  ]
  if (strays.length > 0 || gitsMerge.tree !== mergedTree) {
    const paths = [...new Set(strays.map(({ path }) => pathText(path)))]
    throw disproved('unauthorized_change', 'no input accounts for what it holds', paths)
  }
  return proof as Verified
}

/** Recomputes the manifests from Git's objects. */
async function verifyManifests(repository: Repository, proofs: Proof[]): Promise<void> {
  const pairs = proofs.map(({ baseTree, tree }) => [baseTree, tree] as const)
  const diffs = await diffManyTrees(
    repository,
    pairs.filter(([from, to]) => from !== to),
  )
  for (const proof of proofs) {
    const changes = proof.baseTree === proof.tree ? [] : diffs.shift()
    if (!changes) throw disproved('manifest_mismatch', `Git cannot read the tree '${proof.tree}'`)
    const wrong = manifestErrors(proof, changes)
    if (wrong.length > 0) throw disproved('manifest_mismatch', 'its manifest is wrong', wrong)
  }
}

/** A proposal authorizes only what its own manifest lists. */
function proposalProof(project: Project, { kind, state }: Input): Proof[] {
  const proof =
    state && (kind === 'proposal' || kind === 'reconciliation') && project.states.proofOf(state)
  return proof ? [proof] : []
}

/** The paths at which a manifest differs from the changes that Git finds. */
export function manifestErrors(proof: Proof, changes: readonly GitChange[]): string[] {
  const sides = (entries: Proof['manifest']): Map<string, string> =>
    new Map(entries.map(({ path, before, after }) => [path, JSON.stringify([before, after])]))
  const claimed = sides(proof.manifest)
  const actual = sides(manifestOf(changes))
  return [...new Set([...claimed.keys(), ...actual.keys()])].filter(
    (path) => claimed.get(path) !== actual.get(path),
  )
}

/** Proves that `commit` holds the verified tree, and brings in no history but its input's. */
export async function verifyCommit(
  repository: Repository,
  head: State,
  commit: string,
  proof: Verified,
): Promise<void> {
  const { tree, parents } = await readCommit(repository, commit)
  const input = proof.inputs[0]!
  const allowed = [head.commit, ...historyOf(input)]
  const isExisting = commit === head.commit || commit === input.commit
  const related = isExisting || parents.every((parent) => allowed.includes(parent))
  if (tree !== proof.tree || !related) {
    throw disproved('commit_mismatch', `the commit '${commit}' is not the one that was proven`)
  }
}

export async function mergeByGit(
  project: Project,
  head: State | undefined,
  input: Input,
): Promise<Merged> {
  if (!head || input.kind === 'commit') return { tree: input.tree, conflicts: [] }
  // Real histories may have several merge bases.
  if (input.kind === 'remote' && !isUnborn(head.commit))
    return mergeCommits(project.repository, head.commit, input.commit!)
  const sides = { base: input.baseTree, ours: head.tree, theirs: input.tree }
  return mergeOverHooks(project, sides, input.overHooks ?? [], [
    branchName(head.branch!),
    input.kind,
  ])
}
