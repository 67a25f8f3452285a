// Reverts a landing as a new accepted state. Later work stays.
import { mergeTrees } from '../../git/diff/merge.js'
import { isAncestor } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import { CommandError, UsageError } from '../../system/errors.js'
import { landedStateNamed } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { acceptInput } from '../landing/accept-input.js'
import type { Accepted } from '../landing/accept-request.js'
import { catchUp, importUserCommits } from '../landing/catch-up.js'
import { checkFor, type Gates } from '../landing/pass-checks.js'
import { isLanding, latestReplay, undoOf } from '../landing/undone-or-replayed.js'
import { withAcceptanceLock } from '../locks.js'
import type { Project } from '../project.js'
import { type Published, withAutomaticPush } from '../publication/publish.js'
import type { State } from '../store/state-format.js'

export interface UndoOptions extends Pick<Gates, 'noVerify' | 'onOutput'> {
  /** An accepted state, or the proposal that it landed. By default, the last landing. */
  state?: string
}

export interface Undone extends Accepted {
  undone: State
  /** False if there was nothing to revert: `state` is then the earlier undo, or the head. */
  reverted: boolean
}

export async function undo(
  project: Project,
  options: UndoOptions = {},
): Promise<Undone & Published> {
  return withAutomaticPush(project, await revert(project, options))
}

async function revert(project: Project, options: UndoOptions): Promise<Undone> {
  const named = options.state === undefined ? undefined : landingNamed(project, options.state)
  const branch = named?.branch ?? targetBranch(project)
  const { undone, wasPending } = await withAcceptanceLock(project, async () => {
    const { lineage } = await importUserCommits(project, branch)
    const undone = named ? latestReplay(project, named) : await lastLanding(project, lineage.head)
    return { undone, wasPending: dropPendingReplay(project, undone) }
  })
  const earlier = undoOf(project, undone)
  if (wasPending || earlier) {
    const { head, sync } = await catchUp(project, branch)
    return { state: earlier ?? head, sync, evidenceReused: false, undone, reverted: false }
  }
  const { id, tree, baseId, commit } = undone
  const subject = undone.summary?.split('\n')[0] ?? id
  const accepted = await acceptInput(project, {
    branch,
    input: { kind: 'undo', baseTree: tree, tree: project.states.get(baseId!).tree, state: id },
    labels: {
      summary: `Revert "${subject}"\n\nThis reverts commit ${commit}.`,
      edges: [{ type: 'undoes', target: id }],
    },
    intoRoot: true,
    check: checkFor(project, null),
    noVerify: options.noVerify,
    onOutput: options.onOutput,
  })
  return { ...accepted, undone, reverted: true }
}

function landingNamed(project: Project, given: string): State {
  const named = landedStateNamed(project, given)
  const state = project.states.landingOf(named.id) ?? named
  if (isLanding(state)) return state
  throw new UsageError('not_a_landing', `'${state.id}' is not something that Hop landed`, {
    next: "name a landing from 'git hop history'; for a commit of your own, use 'git revert'",
  })
}

/** The newest landing that is still in effect, so that repeated undos walk backwards. */
async function lastLanding(project: Project, head: State): Promise<State> {
  const since: State[] = []
  for (let state = head; state.baseId; state = project.states.get(state.baseId)) {
    since.unshift(state)
    if (!isLanding(state) || state.origin === 'undo' || undoOf(project, state)) continue
    if (state.tree === project.states.get(state.baseId).tree) continue
    if (latestReplay(project, state) === state && (await isStillInEffect(project, state, since)))
      return state
  }
  const message = `there is no landing to undo on '${branchName(head.branch!)}'`
  throw new CommandError('nothing_to_undo', message, { next: "see 'git hop history'" })
}

/**
 * Whether the branch still has a landing's change, which an amend or a rebase keeps under another
 * commit. This is judged at the user's last commit, since later undos may touch the same lines.
 */
async function isStillInEffect(project: Project, state: State, since: State[]): Promise<boolean> {
  const { repository } = project
  const head = since.at(-1)!
  if (project.replays.has(state)) return true
  if (await isAncestor(repository, state.commit, head.commit)) return true
  const ours = (since.findLast(({ origin }) => origin === 'commit') ?? head).tree
  const sides = { base: state.tree, ours, theirs: project.states.get(state.baseId!).tree }
  const { tree, conflicts } = await mergeTrees(repository, sides)
  return tree !== ours || conflicts.length > 0
}

/** Undoes a state that never reached the branch, by dropping it. Returns whether it was one. */
function dropPendingReplay(project: Project, state: State): boolean {
  if (!project.replays.has(state)) return false
  project.database.transaction(() => {
    project.replays.clear([{ type: 'undoes', target: state.id }])
    project.audit.add('owed.dropped', state.id)
  })
  return true
}
