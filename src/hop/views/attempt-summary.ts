// How one attempt stands, counting what is in its workspace and not yet in a state.
import { pathText } from '../../system/tree-path.js'
import { markedPaths, type NamedConflict, namedConflicts } from '../attempts/conflicts.js'
import { landedProposal, landedTree } from '../attempts/landed.js'
import { withSources } from '../attempts/sources.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import { workspacePath } from '../workspaces/pool/pooled-worktree.js'
import { type Check, evidenceOfAttempt, type Verdict, verdictOf } from './evidence.js'
import { footprintOf, forecastMerge, treeToLandOn } from './forecast.js'
import { liveTree } from './live-tree.js'
import { promptLine } from './prompts.js'
import { reviewTarget } from './review-target.js'

export interface AttemptSummary {
  attempt: Attempt
  /** The first line of its first prompt. A reconciliation has the title of the work in it. */
  title: string
  /** For a reconciliation, the attempt whose conflict it resolves. */
  reconciles: string | null
  /** The branch that it began on, or the one that its proposal in review asks to land on. */
  branch: string
  workspace: string | null
  /** `proposed` and `landed` are true of all that the attempt holds now, unsaved edits included. */
  stage: 'empty' | 'working' | 'proposed' | 'landed'
  /** The proposal that holds exactly its content. */
  proposalId: string | null
  /** Its content now, and the tree that its own work is counted from. */
  tree: string
  baseTree: string
  /** The paths that its work changes, and those that differ from its newest state. */
  paths: string[]
  unsaved: string[]
  /** Why the workspace could not be read. */
  problem: string | null
  evidence: Check[]
  verdict: Verdict | null
  /** Where landing it now would conflict. The kind `markers` is an unresolved reconciliation. */
  conflicts: NamedConflict[]
  /** What it would be merged onto, and the result unless that conflicts or it has landed. */
  ontoTree: string
  mergedTree: string | null
}

export async function summarizeAttempt(
  project: Project,
  attempt: Attempt,
  treeToLandOnBranch = (branch: string): Promise<string> => treeToLandOn(project, branch),
): Promise<AttemptSummary> {
  const { id } = attempt
  const head = project.states.get(attempt.headId)
  const onto = reviewTarget(project, id)?.branch
  const branch = onto ?? head.branch!
  const [{ tree, problem }, ontoTree] = await Promise.all([
    liveTree(project, attempt),
    treeToLandOnBranch(branch),
  ])
  const hasLanded = !onto && landedProposal(project, id)?.tree === tree
  const base = project.states.get(attempt.baseId)
  const baseTree = hasLanded ? base.tree : landedTree(project, attempt, onto)
  const sides = { base: baseTree, ours: ontoTree, theirs: tree }
  const merged = hasLanded ? undefined : await forecastMerge(project, sides)
  const marked =
    merged && project.reconciliations.conflictOf(id) ? await markedPaths(project, base, tree) : []
  const conflicts = [
    ...(merged ? namedConflicts(merged) : []),
    ...marked.map((path) => ({ path, kind: 'markers' })),
  ]

  const chain = withSources(project, attempt)
  const [proposal] = project.states.proposalsOf(id)
  const proposalId = proposal?.tree === tree ? proposal.id : null
  const evidence = evidenceOfAttempt(project, id, tree)
  const changedSince = async (from: string): Promise<string[]> =>
    [...(await footprintOf(project, from, tree)).changes.keys()].map(pathText)
  const paths = await changedSince(baseTree)
  const savedTree = project.forgotten.shownTreeOf(head)
  return {
    attempt,
    title: promptLine(project, project.prompts.firstOf(chain.at(-1)!.id).id),
    reconciles: chain[1]?.id ?? null,
    branch,
    workspace: workspacePath(project, id),
    stage: hasLanded ? 'landed' : proposalId ? 'proposed' : tree === baseTree ? 'empty' : 'working',
    proposalId,
    tree,
    baseTree,
    problem,
    evidence,
    ontoTree,
    paths,
    unsaved: savedTree === baseTree ? paths : await changedSince(savedTree),
    verdict: verdictOf(evidence),
    conflicts,
    mergedTree: merged && conflicts.length === 0 ? merged.tree : null,
  }
}
