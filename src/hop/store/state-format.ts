// A state is a commit that Hop has pinned and recorded. It never changes. Its base is the accepted
// state that it builds on.
import { digest } from '../../system/digest.js'
import type { InputKind, Proof } from './proof-format.js'

export const PREFIXES = {
  prompt: 'P_',
  checkpoint: 'C_',
  proposal: 'R_',
  accepted: 'A_',
  failed: 'F_',
  cancelled: 'X_',
} as const

export type StateKind = keyof typeof PREFIXES

export type Origin = 'initial' | Exclude<InputKind, 'workspace' | 'hook'>

export interface State {
  id: string
  kind: StateKind
  tree: string
  commit: string
  /** For an accepted state, the base is the accepted head before it. */
  baseId: string | null
  taskId: string | null
  attemptId: string | null
  agent: string | null
  summary: string | null
  /** The full ref name of the branch that it is on, or is meant for. */
  branch: string | null
  origin: Origin | null
  createdAt: number
  digest: string
}

export type EdgeType =
  /** The state before it in its attempt. */
  | 'follows'
  /** A rival attempt's starting point. */
  | 'forks'
  | 'restores'
  /** The accepted state that a refresh merged in. */
  | 'merges'
  /** What a reconciliation's prompt sets out to resolve. */
  | 'reconciles'
  /** What a hook was given, to make this derived proposal. */
  | 'derives'
  | 'lands'
  | 'undoes'
  | 'replays'

/** A typed link from a state to an earlier one. */
export interface Edge {
  type: EdgeType
  target: string
}

export function stateRef(id: string): string {
  return `refs/hop/states/${id}`
}

/** Covers all that is stored of a state, its edges and its proof. */
export function digestOf(
  state: Omit<State, 'digest'>,
  edges: readonly Edge[],
  proof: Proof | undefined,
): string {
  const { id, kind, tree, commit, baseId, taskId, attemptId, agent, summary, branch } = state
  const covered = [
    [id, kind, tree, commit, baseId, taskId, attemptId, agent, summary, branch],
    [state.origin, state.createdAt],
    edges.map(({ type, target }) => `${type} ${target}`).sort(),
    proof ?? null,
  ]
  return digest(JSON.stringify(covered))
}

/** A state whose commit is written, and which hop.db does not name yet. */
export interface UnsavedState {
  state: State
  edges: readonly Edge[]
  proof: Proof | undefined
  /** The derived proposal that it lands, which is stored with it. */
  derived?: UnsavedState
}
