// A state is made in the order in which a crash does no harm: its objects are made durable, then
// pinned, and only then does hop.db name them. At worst a pin is left that names no state.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { syncObjects } from '../../git/objects/objects.js'
import { pinRef } from '../../git/refs/write.js'
import { compareTrees } from '../../git/objects/trees.js'
import { newId } from '../../system/ids.js'
import { audit } from '../store/audit.js'
import { type Project, requireWriteAccess } from '../project.js'
import { makeProof, type Proof } from './proof.js'
import type { Verified } from './verify.js'
import {
  digestOf,
  type Edge,
  type Origin,
  PREFIXES,
  type State,
  type StateKind,
  stateRef,
} from '../store/state.js'

export interface NewState {
  kind: StateKind
  tree: string
  /** The accepted state that it builds on. */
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
  /** Only an accepted state has these; others get a private commit and a workspace's proof. */
  accepted?: { id: string; commit: string; origin: Origin; proof: Verified | undefined }
}

/** A state whose commit is written, and which nothing names yet. */
export interface Draft {
  state: State
  edges: readonly Edge[]
  proof: Proof | undefined
}

/** Makes and stores a state. `alongside` runs in the transaction that inserts it. */
export async function createState(
  project: Project,
  wanted: NewState,
  alongside?: (state: State) => void,
): Promise<State> {
  return storeState(project, await draftState(project, wanted), alongside)
}

export function newStateId(kind: StateKind): string {
  return newId(PREFIXES[kind])
}

export async function draftState({ repository }: Project, wanted: NewState): Promise<Draft> {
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

  const work = { kind: 'workspace', baseTree, tree, state: base?.id } as const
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

export async function storeState(
  project: Project,
  { state, edges, proof }: Draft,
  alongside?: (state: State) => void,
): Promise<State> {
  const { database, repository } = project
  await pinRef(repository, stateRef(state.id), state.commit)
  database.transaction(() => {
    if (proof) database.run('INSERT INTO proofs VALUES (?, ?)', state.id, JSON.stringify(proof))
    for (const { type, target } of edges) {
      database.run('INSERT INTO edges VALUES (?, ?, ?)', state.id, type, target)
    }
    database.run(
      `INSERT INTO states (id, kind, tree, commit_id, base_id, task_id, attempt_id, agent, summary,
         branch, origin, created_at, digest)
       VALUES (:id, :kind, :tree, :commit, :baseId, :taskId, :attemptId, :agent, :summary,
         :branch, :origin, :createdAt, :digest)`,
      { ...state },
    )
    audit(project, `state.${state.kind}`, state.id, { digest: state.digest })
    alongside?.(state)
  })
  return state
}

/** The text as SQLite will give it back, so that the digest still holds then. */
function storable(text: string | null | undefined): string | null {
  return typeof text === 'string' ? Buffer.from(text).toString() : null
}
