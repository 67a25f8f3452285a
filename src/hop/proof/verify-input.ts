// Whether an input is what it says it is, by hop.db and Git's objects.
import { readCommit } from '../../git/objects/commits.js'
import type { Project } from '../project.js'
import type { Input } from '../store/proof-format.js'
import type { State, StateKind } from '../store/state-format.js'
import { disproved } from './proof.js'

export async function requireAuthority(
  project: Project,
  branch: string,
  input: Input,
): Promise<void> {
  if (await isAuthorized(project, branch, input)) return
  const source = input.state ?? input.commit ?? input.tree
  throw disproved('unauthorized_input', `its ${input.kind} input does not match '${source}'`)
}

async function isAuthorized(project: Project, branch: string, input: Input): Promise<boolean> {
  const { kind, baseTree, tree, commit } = input
  switch (kind) {
    case 'proposal':
    case 'reconciliation': {
      const proposal = soundState(project, input.state, 'proposal')
      if (proposal?.tree !== tree || project.states.proofOf(proposal.id)?.tree !== tree)
        return false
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
      return false
  }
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
