// The authorization proof: what a state changed, and on whose authority.
import { type GitChange, type GitEntry } from '../../git/objects/entry.js'
import { ProofError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'

export const PROOF_VERSION = 1

export interface Proof {
  version: number
  baseTree: string
  tree: string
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

/** A change, from `baseTree` to `tree`, that someone had the right to make. */
export interface Input {
  kind: InputKind
  baseTree: string
  tree: string
  /** The state that it comes from. */
  state?: string
  /** The commit that it comes from. */
  commit?: string
}

/** One changed path. Each side is `<mode> <object id>`, or null where there is nothing. */
export interface ManifestEntry {
  path: string
  before: string | null
  after: string | null
}

export function makeProof(
  baseTree: string,
  tree: string,
  input: Input,
  changes: readonly GitChange[],
): Proof {
  return { version: PROOF_VERSION, baseTree, tree, inputs: [input], manifest: manifestOf(changes) }
}

export function manifestOf(changes: readonly GitChange[]): ManifestEntry[] {
  return changes.map(({ path, before, after }) => ({
    path: pathText(path),
    before: sideOf(before),
    after: sideOf(after),
  }))
}

function sideOf(entry: GitEntry | undefined): string | null {
  return entry ? `${entry.mode.toString(8)} ${entry.oid}` : null
}

export function disproved(code: string, why: string, paths: string[] = []): ProofError {
  const where = paths.length > 0 ? ` at ${quoteList(paths)}` : ''
  return new ProofError(code, `the candidate's proof does not hold: ${why}${where}`, {
    next: "nothing was accepted; run 'git hop doctor', then propose again",
    data: { paths },
  })
}
