// Cherry-picks a task's changes, and nothing else of the accepted line, onto another commit. Git
// itself merges, so there is no second merge for the verifier to repeat.
import { type Merged, mergeTrees } from '../../git/diff/merge.js'
import { mergeBase } from '../../git/diff/ranges.js'
import {
  isAncestor,
  notAncestorsOf,
  readCommit,
  writeUserCommit,
} from '../../git/objects/commits.js'
import { ConflictError } from '../../system/errors.js'
import { namedConflicts, quoteConflicts } from '../attempts/conflicts.js'
import { landedProposal } from '../attempts/landed.js'
import { newerMergeBase, wasOnBranch } from '../attempts/merged-commits.js'
import { attemptNameOf } from '../attempts/names.js'
import { commitMessage } from '../landing/candidate.js'
import { passCommitHooks } from '../landing/commit-hooks.js'
import { type GateResults, gateResults, type Gates, passChecks } from '../landing/pass-checks.js'
import type { Project } from '../project.js'
import { buildDerivedProposal, noteOnDerived, refuseDerived } from '../proof/derived-proposal.js'
import { derivedFrom, mergeOverHooks } from '../proof/merge-over-hooks.js'
import { disproved, mergedIn } from '../proof/proof.js'
import type { State, UnsavedState } from '../store/state-format.js'
import type { PickedState } from '../store/task-branches.js'

/** The task's landings, oldest first, and then `named` if it is a proposal that has not landed. */
export function statesOfTask(project: Project, named: State): State[] {
  if (!named.taskId) return [named]

  const hasLanded =
    named.kind === 'accepted' ||
    project.states.landingOf(named.id) ||
    landedProposal(project, named.attemptId!)?.id === named.id
  if (hasLanded) return project.states.landingsOfTask(named.taskId)
  // A rival's landing is no part of this proposal, unless the proposal builds on it. Nor is the
  // merge that resolved a pull.
  const earlier = project.states
    .landingsOfTask(named.taskId, named)
    .filter(({ id }) => !project.states.proofOf(id)?.inputs[0]?.commit)
  return [...earlier, named]
}

export interface PickRequest {
  /** The full name of the task's branch, which is at `onto` or is to start there. */
  branch: string
  onto: string
  /** The upstream's tip. */
  upstream: string
  /** What `onto` holds of this task already. */
  earlier: readonly PickedState[]
  /** What a proposal must pass. An accepted state has passed its gates already. */
  gates: Gates
}

export interface Picked extends GateResults {
  commit: string
  /** What a hook staged, to be stored if the commit is kept. */
  derived?: UnsavedState
}

/** A tree for the branch, and the upstream's commit that it merges, if any. */
interface Combined extends Merged {
  upstream?: string
}

/** Commits the state's change on `onto`. If it adds nothing there, the commit is `onto` itself. */
export async function cherryPick(
  project: Project,
  state: State,
  request: PickRequest,
): Promise<Picked> {
  const { repository, config } = project
  const { branch, onto, gates } = request
  if (!project.states.digestHolds(state)) {
    throw disproved('unauthorized_input', `'${state.id}' is not as it was stored`)
  }
  refuseDerived(project, state.id)
  const head = { commit: onto, tree: (await readCommit(repository, onto)).tree }
  const combined = await combine(project, state, head.tree, request)
  if (combined.conflicts.length > 0) throw conflicted(project, state, request, combined)
  const history = [
    ...(combined.upstream ? [combined.upstream] : []),
    ...(await publishableMerges(project, state, request.upstream)),
  ]
  const merged = await notAncestorsOf(repository, onto, [...new Set(history)])
  const commit = async (tree: string, message: string): Promise<string> => {
    if (tree === head.tree && merged.length === 0) return onto
    const sign = config.flag('commit.gpgSign', false)
    return writeUserCommit(repository, { tree, parents: [onto, ...merged], message }, { sign })
  }

  const before = combined.tree
  if (state.kind === 'accepted' || (before === head.tree && merged.length === 0)) {
    const { message } = await readCommit(repository, state.commit)
    return { commit: await commit(before, message), evidenceReused: false }
  }
  const { id, attemptId } = state
  const draft = { branch, head, merged, tree: before, attemptId, stateId: id }
  const { tree, message, notes } = await passCommitHooks(project, {
    ...draft,
    message: commitMessage(id, state),
    noVerify: gates.noVerify,
  })
  const change = { ...state, base: project.states.get(state.baseId!), source: id, before }
  const derived =
    tree === before ? undefined : await buildDerivedProposal(project, { ...change, after: tree })
  if (derived) notes.unshift(noteOnDerived(derived))
  const passed = await passChecks(project, gates, { head, tree, attemptId })
  return { ...gateResults(passed, notes), derived, commit: await commit(tree, message) }
}

/** What the agent merged. Of the user's own branch, only the part that the upstream has may go along. */
async function publishableMerges(
  project: Project,
  state: State,
  upstream: string,
): Promise<string[]> {
  const commits = mergedIn(project, state.id).map(async (commit) =>
    wasOnBranch(project, commit, state.branch!)
      ? mergeBase(project.repository, commit, upstream)
      : commit,
  )
  return (await Promise.all(commits)).flatMap((commit) => commit ?? [])
}

/** Merges what is new in the state into `ours`, the branch's tree. */
async function combine(
  project: Project,
  state: State,
  ours: string,
  request: PickRequest,
): Promise<Combined> {
  const picked = request.earlier.map((each) => each.state).toReversed()
  const mergeInto = (base: string, theirs: string): Promise<Merged> =>
    mergeOverHooks(project, { base, ours, theirs }, derivedFrom(project, picked))
  const [last] = picked
  if (last?.kind !== 'proposal') {
    const merged = state.kind === 'proposal' ? mergedIn(project, state.id) : []
    const newer = await newerMergeBase(project, state, merged, { ...state, commit: request.onto })
    return mergeInto(newer?.tree ?? ownBase(project, state), state.tree)
  }

  // The branch holds an earlier proposal, which a refresh may have carried to a newer base since.
  const carried = await carry(project, last, project.states.get(state.baseId!).tree)
  const isCarried = carried.conflicts.length === 0
  const plain = await mergeInto(isCarried ? carried.tree : ownBase(project, state), state.tree)
  if (isCarried && plain.conflicts.length === 0) return plain

  // The refresh conflicted, so the branch conflicts with the upstream too. A merge of the upstream
  // settles that without force: it leads from the earlier proposal on the old upstream, to this one
  // on the new.
  const [from, to] = await Promise.all(
    [request.onto, project.states.get(state.baseId!).commit].map((commit) =>
      mergeBase(project.repository, commit, request.upstream),
    ),
  )
  const isWholeTask = [state, ...picked].every(({ kind }) => kind === 'proposal')
  if (!isWholeTask || !from || !to || (await isAncestor(project.repository, to, from))) return plain
  const on = async (commit: string, proposal: State): Promise<Merged> =>
    carry(project, proposal, (await readCommit(project.repository, commit)).tree)
  const [was, is] = await Promise.all([on(from, last), on(to, state)])
  if (was.conflicts.length + is.conflicts.length > 0) return plain
  return { ...(await mergeInto(was.tree, is.tree)), upstream: to }
}

/** A proposal's whole change, made on another tree. */
function carry(project: Project, { baseId, tree }: State, onto: string): Promise<Merged> {
  const base = project.states.get(baseId!).tree
  return mergeTrees(project.repository, { base, ours: onto, theirs: tree })
}

/** The tree from which the state's changes are counted, if the branch has none of its proposals. */
function ownBase(project: Project, { kind, attemptId, baseId }: State): string {
  const landed = kind === 'proposal' && project.states.lastLandedProposal(attemptId, baseId)
  return (landed || project.states.get(baseId!)).tree
}

function conflicted(
  project: Project,
  state: State,
  { onto, earlier }: PickRequest,
  merged: Merged,
): ConflictError {
  const continues = earlier.length > 0
  const conflicts = namedConflicts(merged)
  const name = attemptNameOf(project, state)
  const where = `${continues ? 'the branch' : 'the upstream'} in ${quoteConflicts(conflicts)}`
  const byHand = `run 'git switch -c NAME ${onto}' and 'git cherry-pick -m 1 ${state.commit}'`
  const inWorkspace = `run 'git hop pull' and 'git hop refresh ${state.id}', resolve it in the workspace, and propose again`
  const next =
    state.kind === 'proposal' && !continues
      ? `${inWorkspace}; if it builds on work that is not published, publish that first`
      : `to resolve it by hand, ${byHand}`
  return new ConflictError('conflict', `'${name}' conflicts with ${where}`, {
    next,
    data: { conflicts },
  })
}
