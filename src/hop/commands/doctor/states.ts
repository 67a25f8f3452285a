// Every state: its digest, its objects, and its proof.
import { type MergeSides, trivialMerge } from '../../../git/diff/merge.js'
import { mergeMany } from '../../../git/diff/merge-many.js'
import { diffManyTrees } from '../../../git/diff/tree-listing.js'
import { missingBelow } from '../../../git/objects/blobs.js'
import { readCommit } from '../../../git/objects/commits.js'
import { type GitChange, GitMode } from '../../../git/objects/entry.js'
import {
  absentObjects,
  type SoundnessTest,
  soundnessTest,
} from '../../../git/objects/object-checks.js'
import { isPartialClone } from '../../../git/repository/config.js'
import { ProofError } from '../../../system/errors.js'
import { quoteList } from '../../../system/wording.js'
import type { Project } from '../../project.js'
import { manifestErrors, mergeByGit } from '../../proof/verify.js'
import { requireAuthority, treeBeforeHook } from '../../proof/verify-input.js'
import type { Input, Proof } from '../../store/proof-format.js'
import type { State, UnsavedState } from '../../store/state-format.js'
import { note, problem, type Repairable } from './finding.js'

/** Bounds the memory that proofs take, and the number of times that Git is started. */
const BATCH = 500

const DISTRUST =
  'do not land or undo it; restore hop.db from a backup, or move it away to start anew'

export async function examineStates(project: Project): Promise<Repairable[]> {
  const states = project.states.all()
  const found: Repairable[] = []
  const isSound = soundnessTest(project.repository)
  for (let start = 0; start < states.length; start += BATCH) {
    found.push(...(await examineBatch(project, states.slice(start, start + BATCH), isSound)))
  }
  return found
}

async function examineBatch(
  project: Project,
  states: State[],
  isSound: SoundnessTest,
): Promise<Repairable[]> {
  const { repository } = project
  const found: Repairable[] = []
  const objects = states.flatMap(({ commit, tree }) => [commit, tree])
  const absent = await absentObjects(repository, objects)
  const kept = new Set(states.filter((state) => !project.forgotten.has(state)))
  const isHere = ({ commit, tree }: State): boolean => !absent.has(commit) && !absent.has(tree)
  const missing = await missingBelow(
    repository,
    [...kept].filter(isHere).map(({ tree }) => tree),
  )

  const proven: [State, Proof][] = []
  const readable: [State, Proof | undefined][] = []
  for (const state of states) {
    const proof = project.states.proofOf(state.id)
    if (!project.states.digestHolds(state, proof)) {
      found.push(problem('digest_mismatch', `'${state.id}' is not as it was stored`, DISTRUST))
    } else if (kept.has(state)) {
      if (isHere(state)) readable.push([state, proof])
      else found.push(lost(project, state, 'its commit or tree'))
    }
  }
  const commits = await Promise.all(readable.map(([{ commit }]) => readCommit(repository, commit)))
  for (const [index, [state, proof]] of readable.entries()) {
    if (commits[index]!.tree !== state.tree) {
      found.push(disproven(state, 'its commit holds another tree'))
    } else if (proof) {
      proven.push([state, proof])
    } else if (state.kind !== 'prompt' && state.origin !== 'initial') {
      found.push(disproven(state, 'there is none'))
    }
  }

  const merged = await repeatMerges(project, proven)
  const diffs = await diffManyTrees(
    repository,
    proven.map(([, { baseTree, tree }]) => [baseTree, tree]),
  )
  for (const [index, [state, proof]] of proven.entries()) {
    const changes = diffs[index]
    const finding = changes
      ? ((await examineContent(project, state, changes, missing, isSound)) ??
        (await examineProof(project, state, proof, changes, merged.get(state))))
      : lost(project, state, 'a tree that its proof needs')
    if (finding) found.push(finding)
  }
  if (missing.size > 0 && !isPartialClone(project.config)) {
    const message = `Git lacks ${quoteList([...missing], 3)}, which states build on`
    const next = "run 'git fsck', and fetch them from another clone"
    found.push(problem('objects_missing', message, next))
  }
  return found
}

/** Reads the files that Hop itself stored for the state, and takes them out of `missing`. */
async function examineContent(
  project: Project,
  state: State,
  changes: GitChange[],
  missing: Set<string>,
  isSound: SoundnessTest,
): Promise<Repairable | undefined> {
  if (state.origin === 'commit' || state.origin === 'remote') return undefined
  const bad: string[] = []
  for (const { after } of changes) {
    if (!after || after.mode === GitMode.gitlink) continue
    if (missing.has(after.oid) && isPartialClone(project.config)) continue
    missing.delete(after.oid)
    if (!(await isSound(after.oid))) bad.push(after.oid)
  }
  return bad.length > 0 ? lost(project, state, quoteList(bad, 3)) : undefined
}

/**
 * The tree that Git's merge gives today, for each landing that took a merge of three trees. One
 * process makes them all. If that fails, as when an object is lost, each is left to `examineProof`.
 */
async function repeatMerges(
  { repository }: Project,
  proven: [State, Proof][],
): Promise<Map<State, string>> {
  const merges = proven.flatMap(([state, proof]) => {
    const [input] = proof.inputs
    if (state.kind !== 'accepted' || !input || ['commit', 'remote'].includes(input.kind)) return []
    const sides = sidesOf(proof, input)
    return trivialMerge(sides) ? [] : { state, sides }
  })
  const sides = merges.map((each) => each.sides)
  const outcomes = await mergeMany(repository, sides).catch(() => [])
  return new Map(outcomes.map(({ tree }, index) => [merges[index]!.state, tree]))
}

function sidesOf(proof: Proof, input: Input): MergeSides {
  return { base: input.baseTree, ours: proof.baseTree, theirs: input.tree }
}

/** `repeatedTree` is the state's result from `repeatMerges`, if it has one. */
async function examineProof(
  project: Project,
  state: State,
  proof: Proof,
  changes: GitChange[],
  repeatedTree: string | undefined,
): Promise<Repairable | undefined> {
  const base = state.baseId ? project.states.get(state.baseId) : undefined
  if (proof.tree !== state.tree || proof.baseTree !== (base ?? state).tree) {
    return disproven(state, 'it is about other trees')
  }
  const wrong = manifestErrors(proof, changes)
  if (wrong.length > 0) return disproven(state, `its manifest is wrong at ${quoteList(wrong)}`)
  if (state.kind !== 'accepted') return undefined

  const [input] = proof.inputs
  if (!input) return disproven(state, 'it names no input')
  const sides = sidesOf(proof, input)
  // Unless a real merge made the state, Git must give the same tree today.
  const isRepeatable = input.kind === 'commit' || (input.kind !== 'remote' && !!trivialMerge(sides))
  try {
    await requireAuthority(project, state.branch!, input)
    const merged = treeBeforeHook(proof, derivedProposalOf(project, proof))
    if (repeatedTree === merged) return undefined
    if ((await mergeByGit(project, base, input)).tree === merged) return undefined
  } catch (error) {
    if (error instanceof ProofError) return disproven(state, 'its input is not what it claims')
    if (isRepeatable) throw error
  }
  if (isRepeatable) return disproven(state, 'no input accounts for what it holds')
  // What a merge gives depends on Git's version, drivers and settings, and on unpinned objects.
  const message = `Git no longer repeats the merge that made '${state.id}'`
  const next = `unless merge settings have changed since, review 'git hop diff ${state.id}'`
  return note('merge_differs', message, next)
}

function derivedProposalOf({ states }: Project, { inputs }: Proof): UnsavedState | undefined {
  const state = states.find(inputs[1]?.state)
  return state && { state, edges: states.edgesOf(state.id), proof: states.proofOf(state.id) }
}

function disproven({ id }: State, why: string): Repairable {
  return problem('proof_invalid', `the proof of '${id}' does not hold: ${why}`, DISTRUST)
}

function lost(project: Project, state: State, what: string): Repairable {
  const message = `'${state.id}' has lost objects: ${what}`
  const next = adviceForLoss(project, state)
  return next
    ? problem('objects_missing', message, `copy them from a backup; or else ${next}`)
    : note('objects_missing', message, 'nothing builds on it; only its own content cannot be shown')
}

/** What the user can do about a state's lost objects. Undefined if no unfinished work needs it. */
function adviceForLoss(project: Project, { id }: State): string | undefined {
  const waiting = project.lineages
    .branchesBehind()
    .flatMap((branch) => project.lineages.notOnBranch(project.lineages.get(branch)!))
  if (waiting.some((state) => state.id === id))
    return "run 'git hop sync', which makes its commit anew"
  const attempt = project.attempts.unfinished().find(({ headId }) => headId === id)
  if (attempt) return `save the workspace's files, and run 'git hop cancel ${attempt.id}'`
  return project.lineages.isHead(id) ? "run 'git fsck', and mend the branch" : undefined
}
