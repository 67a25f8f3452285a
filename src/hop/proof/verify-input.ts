// Whether an input is what it says it is, by hop.db and Git's objects.
import { isAncestor, notAncestorsOf, readCommit } from '../../git/objects/commits.js'
import type { Project } from '../project.js'
import type { Input, Proof } from '../store/proof-format.js'
import { digestOf, type State, type StateKind, type UnsavedState } from '../store/state-format.js'
import { disproved, mergedIn } from './proof.js'

export async function requireAuthority(
  project: Project,
  branch: string,
  input: Input,
): Promise<void> {
  if (await isAuthorized(project, branch, input)) return
  const source = input.state ?? input.commit ?? input.tree
  throw disproved('unauthorized_input', `its ${input.kind} input does not match '${source}'`)
}

/**
 * The tree that merging the proof's first input must give. If a hook changed that tree, `derived`
 * must be the proposal that leads from it to the proof's own, and was made from that same input.
 */
export function treeBeforeHook(proof: Proof, derived: UnsavedState | undefined): string {
  const [input, hook] = proof.inputs
  if (!hook) return proof.tree
  const recorded = derived?.proof?.inputs[0]
  const holds =
    !!derived &&
    derived.state.id === hook.state &&
    derived.state.kind === 'proposal' &&
    derived.state.digest === digestOf(derived.state, derived.edges, derived.proof) &&
    [hook, recorded].every((each) => each?.kind === 'hook' && each.baseTree === hook.baseTree) &&
    [hook, recorded, derived.state, derived.proof].every((each) => each?.tree === proof.tree) &&
    recorded!.state === input!.state
  if (holds) return hook.baseTree
  throw disproved('unauthorized_input', `its hook input does not match '${hook.state}'`)
}

async function isAuthorized(project: Project, branch: string, input: Input): Promise<boolean> {
  const { kind, baseTree, tree, commit } = input
  if (!(await hasOnlyOwnHistory(project, input))) return false
  switch (kind) {
    case 'proposal':
    case 'reconciliation': {
      const proposal = soundState(project, input.state, 'proposal')
      if (proposal?.tree !== tree || project.states.proofOf(proposal.id)?.tree !== tree)
        return false
      if (input.mergeBase) return isMergedBase(project, proposal, input.mergeBase, baseTree)
      return basesOf(project, proposal, branch).includes(baseTree)
    }
    case 'undo':
    case 'replay': {
      const state = soundState(project, input.state, 'accepted')
      if (!state?.baseId) return false
      const [before, after] = kind === 'undo' ? [tree, baseTree] : [baseTree, tree]
      return state.tree === after && project.states.get(state.baseId).tree === before
    }
    case 'capture':
      return soundState(project, input.state, 'accepted')?.tree === baseTree
    case 'commit':
    case 'remote':
      return !!commit && (await readCommit(project.repository, commit)).tree === tree
    case 'workspace':
    case 'hook':
      return false
  }
}

/** Whether the merged commits and derived proposals that an input names are those of its state. */
async function hasOnlyOwnHistory(project: Project, input: Input): Promise<boolean> {
  const { merged = [], overHooks = [] } = input
  if (merged.length + overHooks.length === 0) return true
  const state = project.states.find(input.state)
  if (!state) return false
  const isDerivedInAttempt = (id: string): boolean => {
    const hook = soundState(project, id, 'proposal') && project.states.proofOf(id)?.inputs[0]
    return hook?.kind === 'hook' && project.states.find(hook.state)?.attemptId === state.attemptId
  }
  const recorded = mergedIn(project, state.id)
  return (
    overHooks.every(isDerivedInAttempt) &&
    merged.every((commit) => recorded.includes(commit)) &&
    // A replay may be what mends the loss of its state's commit.
    (input.kind === 'replay' ||
      (await notAncestorsOf(project.repository, state.commit, merged)).length === 0)
  )
}

/** Whether `commit` holds `tree`, and lies between the proposal's base and what its agent merged. */
async function isMergedBase(
  project: Project,
  proposal: State,
  commit: string,
  tree: string,
): Promise<boolean> {
  const { repository, states } = project
  const reached = mergedIn(project, proposal.id).map((tip) => isAncestor(repository, commit, tip))
  return (
    (await Promise.all(reached)).includes(true) &&
    (await isAncestor(repository, states.get(proposal.baseId!).commit, commit)) &&
    (await readCommit(repository, commit)).tree === tree
  )
}

/** The state, if it is of this kind and is as it was stored. */
function soundState(project: Project, id: string | undefined, kind: StateKind): State | undefined {
  const state = project.states.find(id)
  return state?.kind === kind && project.states.digestHolds(state) ? state : undefined
}

/**
 * The trees that a proposal's change may be counted from: that of its base, and those of its
 * attempt's proposals that have landed.
 */
function basesOf(project: Project, { attemptId, baseId }: State, branch: string): string[] {
  const landed = project.states
    .proposalsOf(attemptId)
    .filter((each) => each.baseId === baseId && project.states.landingOf(each.id, branch))
  return [project.states.get(baseId!), ...landed].map(({ tree }) => tree)
}
