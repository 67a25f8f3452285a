// A state is made in the order in which a crash does no harm: its objects are made durable, then
// pinned (given a ref, so that Git keeps them), and only then does hop.db name them. At worst a pin
// is left that names no state.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { syncObjects } from '../../git/objects/objects.js'
import { compareTrees } from '../../git/objects/trees.js'
import { pinRef } from '../../git/refs/write.js'
import type { Repository } from '../../git/repository/repository.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { newId } from '../../system/ids.js'
import { type Project, requireWriteAccess } from '../project.js'
import type { Input } from '../store/proof-format.js'
import {
  digestOf,
  type Edge,
  type Origin,
  PREFIXES,
  type State,
  type StateKind,
  stateRef,
  type UnsavedState,
} from '../store/state-format.js'
import { makeProof } from './proof.js'
import type { Verified } from './verify.js'

export interface NewState {
  kind: StateKind
  tree: string
  base: State | undefined
  taskId?: string | null
  attemptId?: string | null
  agent?: string | null
  summary?: string | null
  /** By default, the branch of `base`. */
  branch?: string
  edges?: readonly Edge[]
  /** Commits to keep alive with it, such as those that an agent made in its workspace. */
  keeps?: readonly string[]
  /** For its proof, where it is not simply a workspace's change to `base`. */
  input?: Partial<Input>
  /** An accepted state brings its own commit and proof. Others get a private commit. */
  accepted?: { id: string; commit: string; origin: Origin; proof: Verified | undefined }
}

/** Makes and stores a state. `inTransaction` runs in the transaction that inserts it. */
export async function createState(
  project: Project,
  wanted: NewState,
  inTransaction?: (state: State) => void,
): Promise<State> {
  const unsaved = await buildState(project.repository, wanted)
  stopIfCancelled()
  await storeStates(project, [unsaved], () => inTransaction?.(unsaved.state))
  return unsaved.state
}

export function newStateId(kind: StateKind): string {
  return newId(PREFIXES[kind])
}

export async function buildState(repository: Repository, wanted: NewState): Promise<UnsavedState> {
  requireWriteAccess(repository)
  const { kind, tree, base, accepted, edges = [], keeps = [] } = wanted
  const id = accepted?.id ?? newStateId(kind)
  const baseTree = base?.tree ?? tree
  const parents = [...new Set([...(base ? [base.commit] : []), ...keeps])]
  const [commit, { changes, newTrees }] = await Promise.all([
    accepted?.commit ?? writePrivateCommit(repository, { tree, parents, message: id }),
    compareTrees(repository, baseTree, tree),
  ])
  const blobs = changes.flatMap(({ after }) => after?.oid ?? [])
  await syncObjects(repository, [commit, ...keeps, ...newTrees, ...blobs])

  const work: Input = { kind: 'workspace', baseTree, tree, state: base?.id, ...wanted.input }
  const ownProof = kind === 'prompt' ? undefined : makeProof(baseTree, tree, work, changes)
  const proof = accepted ? accepted.proof : ownProof
  const fields = {
    id,
    kind,
    tree,
    commit,
    baseId: base?.id ?? null,
    taskId: wanted.taskId ?? null,
    attemptId: wanted.attemptId ?? null,
    agent: storable(wanted.agent),
    summary: storable(wanted.summary),
    branch: wanted.branch ?? base?.branch ?? null,
    origin: accepted?.origin ?? null,
    createdAt: Date.now(),
  }
  return { state: { ...fields, digest: digestOf(fields, edges, proof) }, edges, proof }
}

/** Pins the states, then stores them in one transaction, in which `inTransaction` runs too. */
export async function storeStates(
  project: Project,
  unsaved: readonly UnsavedState[],
  inTransaction?: () => void,
): Promise<void> {
  const all = unsaved.flatMap((each) => (each.derived ? [each.derived, each] : [each]))
  for (const { state } of all) {
    await pinRef(project.repository, stateRef(state.id), state.commit)
  }
  project.database.transaction(() => {
    for (const each of all) project.states.insert(each)
    inTransaction?.()
  })
}

/** The text as SQLite will give it back, so that the digest still holds then. */
function storable(text: string | null | undefined): string | null {
  return typeof text === 'string' ? Buffer.from(text).toString() : null
}
