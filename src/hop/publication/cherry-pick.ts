// Cherry-picks a task's changes, and nothing else of the accepted line, onto another commit. Git
// itself merges, so there is no second merge for the verifier to repeat.
import { type Merged, mergeTrees } from '../../git/diff/merge.js'
import { readCommit, writeUserCommit } from '../../git/objects/commits.js'
import { ConflictError } from '../../system/errors.js'
import { namedConflicts, quoteConflicts } from '../attempts/conflicts.js'
import { landedProposal } from '../attempts/landed.js'
import { commitMessage } from '../landing/candidate.js'
import { type Gates, type Passed, passGates } from '../landing/hooks-and-check.js'
import type { Project } from '../project.js'
import { disproved } from '../proof/proof.js'
import type { State } from '../store/state-format.js'
import type { PickedState } from '../store/task-branches.js'

/** The task's landings, oldest first, and then `named` if it is a proposal that has not landed. */
export function statesOfTask(project: Project, named: State): State[] {
  if (!named.taskId) return [named]

  const hasLanded =
    named.kind === 'accepted' ||
    project.states.landingOf(named.id) ||
    landedProposal(project, named.attemptId!)?.id === named.id
  if (hasLanded) return project.states.landingsOfTask(named.taskId)
  // A rival's landing is no part of this proposal, unless the proposal builds on it.
  return [...project.states.landingsOfTask(named.taskId, named), named]
}

export interface PickRequest {
  onto: string
  /** What `onto` holds of this task already. */
  earlier: readonly PickedState[]
  /** What a proposal must pass. An accepted state has passed its gates already. */
  gates: Gates
}

/** Commits the state's change on `onto`. If it adds nothing there, the commit is `onto` itself. */
export async function cherryPick(
  project: Project,
  state: State,
  { onto, earlier, gates }: PickRequest,
): Promise<Passed & { commit: string }> {
  const { repository, config } = project
  if (!project.states.digestHolds(state)) {
    throw disproved('unauthorized_input', `'${state.id}' is not as it was stored`)
  }
  const ours = (await readCommit(repository, onto)).tree
  const base = await baseOf(project, state, earlier)
  const merged = await mergeTrees(repository, { base, ours, theirs: state.tree })
  if (merged.conflicts.length > 0) throw conflicted(state, onto, merged, earlier.length > 0)

  const { tree } = merged
  if (tree === ours) return { message: '', evidenceReused: false, commit: onto }
  const passed =
    state.kind === 'accepted'
      ? { message: (await readCommit(repository, state.commit)).message, evidenceReused: false }
      : await passGates(project, gates, {
          head: { tree: ours, commit: onto },
          tree,
          message: commitMessage(state.id, state),
          attemptId: state.attemptId,
        })
  const sign = config.flag('commit.gpgSign', false)
  const wanted = { tree, parents: [onto], message: passed.message }
  return { ...passed, commit: await writeUserCommit(repository, wanted, { sign }) }
}

/** The merge base for a cherry-pick: the tree from which the state's new changes are counted. */
async function baseOf(
  project: Project,
  state: State,
  earlier: readonly PickedState[],
): Promise<string> {
  const ownBase = (each: State): string =>
    (each.kind === 'proposal' &&
      project.states.lastLandedProposal(each.attemptId, each.baseId)?.tree) ||
    project.states.get(each.baseId!).tree
  const last = earlier.at(-1)?.state
  if (last?.kind !== 'proposal') return ownBase(state)
  // The branch holds an earlier proposal, which a refresh may have carried to a newer base since.
  const sides = {
    base: project.states.get(last.baseId!).tree,
    ours: project.states.get(state.baseId!).tree,
    theirs: last.tree,
  }
  const carried = await mergeTrees(project.repository, sides)
  return carried.conflicts.length === 0 ? carried.tree : ownBase(state)
}

function conflicted(state: State, onto: string, merged: Merged, continues: boolean): ConflictError {
  const conflicts = namedConflicts(merged)
  const where = `${continues ? 'the branch' : 'the upstream'} in ${quoteConflicts(conflicts)}`
  const byHand = `run 'git switch -c NAME ${onto}' and 'git cherry-pick -m 1 ${state.commit}'`
  const inWorkspace = `run 'git hop pull' and 'git hop refresh ${state.id}', resolve it in the workspace, and propose again`
  const next =
    state.kind === 'proposal' && !continues
      ? `${inWorkspace}; if it builds on work that is not published, publish that first`
      : `to resolve it by hand, ${byHand}`
  return new ConflictError('conflict', `'${state.id}' conflicts with ${where}`, {
    next,
    data: { conflicts },
  })
}
