// A derived proposal records what a `pre-commit` hook staged on top of a merged input. It belongs
// to no attempt, since no workspace holds it, and it is stored together with what it went into.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { compareTrees, treeChanges } from '../../git/objects/trees.js'
import { syncObjects } from '../../git/objects/objects.js'
import { UsageError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import type { State, UnsavedState } from '../store/state-format.js'
import { buildState, type NewState } from './create-state.js'

export interface HookChange extends Pick<NewState, 'taskId' | 'agent'> {
  base: State
  /** The state that was being committed. A pull has none. */
  source: string | undefined
  /** The tree that the hook was given, and the one that it left. */
  before: string
  after: string
}

export async function buildDerivedProposal(
  { repository }: Project,
  { base, source, before, after, taskId, agent }: HookChange,
): Promise<UnsavedState> {
  const message = 'The tree before the pre-commit hook'
  const kept = await writePrivateCommit(repository, { tree: before, parents: [], message })
  const { changes, newTrees } = await compareTrees(repository, base.tree, before)
  await syncObjects(repository, [...newTrees, ...changes.flatMap(({ after }) => after?.oid ?? [])])
  const paths = (await treeChanges(repository, before, after)).map(({ path }) => pathText(path))
  return buildState(repository, {
    kind: 'proposal',
    tree: after,
    base,
    taskId,
    agent,
    summary: `the 'pre-commit' hook changed ${quoteList(paths)}`,
    edges: source ? [{ type: 'derives', target: source }] : [],
    keeps: [kept],
    input: { kind: 'hook', baseTree: before, state: source },
  })
}

export function noteOnDerived({ state }: UnsavedState): string {
  return `${state.summary}, and that is part of the commit`
}

/** A derived proposal holds one merge, and so cannot be made again on anything else. */
export function refuseDerived(project: Project, id: string): void {
  const input = project.states.proofOf(id)?.inputs[0]
  if (input?.kind !== 'hook') return
  throw new UsageError('derived_proposal', `'${id}' only records what a hook staged`, {
    next: 'name the attempt, or a proposal that was made in its workspace',
  })
}
