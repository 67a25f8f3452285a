// A proof records the paths that a state changed (its manifest), and the input that allowed that.
import type { GitChange, GitEntry } from '../../git/objects/entry.js'
import { ProofError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import { type Input, type ManifestEntry, type Proof, PROOF_VERSION } from '../store/proof-format.js'

export function makeProof(
  baseTree: string,
  tree: string,
  input: Input,
  changes: readonly GitChange[],
  hook?: Input,
): Proof {
  const inputs = hook ? [input, hook] : [input]
  return { version: PROOF_VERSION, baseTree, tree, inputs, manifest: manifestOf(changes) }
}

/** The commits that a state's proof records as merged. */
export function mergedIn({ states }: Project, stateId: string): string[] {
  return states.proofOf(stateId)?.inputs[0]?.merged ?? []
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
