export const PROOF_VERSION = 1

export interface Proof {
  version: number
  baseTree: string
  tree: string
  /** The input, and then for an accepted state the `hook` input, if a hook changed the tree. */
  inputs: Input[]
  manifest: ManifestEntry[]
}

export type InputKind =
  | 'workspace'
  | 'proposal'
  | 'reconciliation'
  | 'remote'
  /** The user's edits in the root. */
  | 'capture'
  /** A commit that the user made in the root. */
  | 'commit'
  | 'undo'
  /** An accepted state, carried over a commit that the user made meanwhile. */
  | 'replay'
  /** What a `pre-commit` hook staged on top of the merged tree. */
  | 'hook'

/** A change, from `baseTree` to `tree`, that someone had the right to make. */
export interface Input {
  kind: InputKind
  baseTree: string
  tree: string
  /** The state that it comes from. */
  state?: string
  /** The commit that it comes from. */
  commit?: string
  /** The commits that were merged in a workspace. They become further parents. */
  merged?: string[]
  /** The commit whose tree is `baseTree`, if the agent has merged newer work of the branch. */
  mergeBase?: string
  /** Derived proposals of the same attempt, newest first, that give way where they conflict. */
  overHooks?: string[]
}

/** The commits whose history an input brings with it. */
export function historyOf({ commit, merged = [] }: Input): string[] {
  return [...new Set([...(commit ? [commit] : []), ...merged])]
}

/** One changed path. Each side is `<mode> <object id>`, or null where there is nothing. */
export interface ManifestEntry {
  path: string
  before: string | null
  after: string | null
}
