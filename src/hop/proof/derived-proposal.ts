// A derived proposal records what a `pre-commit` hook staged on top of a merged input. It belongs
// to no attempt, since no workspace holds it, and it is stored together with what it went into.
import { writePrivateCommit } from '../../git/objects/commits.js'
import { compareTrees } from '../../git/objects/trees.js'
import { syncObjects } from '../../git/objects/objects.js'
import type { Project } from '../project.js'
import type { State, UnsavedState } from '../store/state-format.js'
import { buildState, type NewState } from './create-state.js'

export interface HookChange extends Pick<NewState, 'taskId' | 'agent' | 'summary'> {
  base: State
  /** The state that was being committed. A pull has none. */
  source: string | undefined
  /** The tree that the hook was given, and the one that it left. */
  before: string
  after: string
}

export async function buildDerivedProposal(
  { repository }: Project,
  { base, source, before, after, taskId, agent, summary }: HookChange,
): Promise<UnsavedState> {
  const message = 'The tree before the pre-commit hook'
  const kept = await writePrivateCommit(repository, { tree: before, parents: [], message })
  const { changes, newTrees } = await compareTrees(repository, base.tree, before)
  await syncObjects(repository, [...newTrees, ...changes.flatMap(({ after }) => after?.oid ?? [])])
  return buildState(repository, {
    kind: 'proposal',
    tree: after,
    base,
    taskId,
    agent,
    summary,
    edges: source ? [{ type: 'derives', target: source }] : [],
    keeps: [kept],
    input: { kind: 'hook', baseTree: before, state: source },
  })
}
