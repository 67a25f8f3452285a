// Reverts a landing as a new accepted state. Later work stays.
import { branchName } from '../../git/refs/branch-name.js'
import { isAncestor } from '../../git/objects/commits.js'
import { mergeTrees } from '../../git/diff/merge.js'
import { CommandError, UsageError } from '../../system/errors.js'
import { type Accepted, acceptInput } from '../landing/accept-input.js'
import { audit } from '../store/audit.js'
import type { Project } from '../project.js'
import { type Published, published } from '../publication/publish.js'
import { catchUp, takeIn } from '../landing/catch-up.js'
import { targetBranch, withAcceptanceLock } from '../store/lineage.js'
import { isOwed, payOwed } from '../store/pending-replays.js'
import { getState, landingOf, resolveState } from '../store/states.js'
import type { State } from '../store/state.js'
import { newestForm, undoOf } from '../landing/undone-or-replayed.js'

export interface UndoOptions {
  /** An accepted state, or the proposal that it landed. By default, the last landing. */
  state?: string
  noVerify?: boolean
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
  return published(project, await revert(project, options))
}

async function revert(project: Project, options: UndoOptions): Promise<Undone> {
  const named = options.state === undefined ? undefined : landingNamed(project, options.state)
  const branch = named?.branch ?? targetBranch(project)
  const { undone, wasOwed } = await withAcceptanceLock(project, async () => {
    const { lineage } = await takeIn(project, branch)
    const undone = named ? newestForm(project, named) : await lastLanding(project, lineage.head)
    return { undone, wasOwed: forgive(project, undone) }
  })
  const earlier = undoOf(project, undone)
  if (wasOwed || earlier) {
    const { head, sync } = await catchUp(project, branch)
    return { state: earlier ?? head, sync, evidenceReused: false, undone, reverted: false }
  }
  const { id, tree, baseId, commit } = undone
  const subject = undone.summary?.split('\n')[0] ?? id
  const accepted = await acceptInput(project, {
    branch,
    input: { kind: 'undo', baseTree: tree, tree: getState(project, baseId!).tree, state: id },
    labels: {
      summary: `Revert "${subject}"\n\nThis reverts commit ${commit}.`,
      edges: [{ type: 'undoes', target: id }],
    },
    intoRoot: true,
    noVerify: options.noVerify,
  })
  return { ...accepted, undone, reverted: true }
}

function landingNamed(project: Project, typed: string): State {
  const named = resolveState(project, typed)
  const state = landingOf(project, named.id) ?? named
  if (isLanding(state)) return state
  throw new UsageError('not_a_landing', `'${state.id}' is not something that Hop landed`, {
    next: "name a landing from 'git hop history'; for a commit of your own, use 'git revert'",
  })
}

/** The newest landing that still counts. Undoing again and again walks back through them. */
async function lastLanding(project: Project, head: State): Promise<State> {
  const since: State[] = []
  for (let state = head; state.baseId; state = getState(project, state.baseId)) {
    since.unshift(state)
    if (!isLanding(state) || state.origin === 'undo' || undoOf(project, state)) continue
    if (state.tree === getState(project, state.baseId).tree) continue
    if (newestForm(project, state) === state && (await stillCounts(project, state, since)))
      return state
  }
  const message = `there is no landing to undo on '${branchName(head.branch!)}'`
  throw new CommandError('nothing_to_undo', message, { next: "see 'git hop history'" })
}

/**
 * False if the user dropped it. An amend or a rebase changes its commit, and keeps its change. That
 * is judged at the user's last commit, since later undos may have changed the same lines.
 */
async function stillCounts(project: Project, state: State, since: State[]): Promise<boolean> {
  const { repository } = project
  if (isOwed(project, state) || (await isAncestor(repository, state.commit, since.at(-1)!.commit)))
    return true
  const ours = (since.findLast(({ origin }) => origin === 'commit') ?? since.at(-1)!).tree
  const sides = { base: state.tree, ours, theirs: getState(project, state.baseId!).tree }
  const { tree, conflicts } = await mergeTrees(repository, sides)
  return tree !== ours || conflicts.length > 0
}

function isLanding({ origin }: State): boolean {
  return !!origin && origin !== 'initial' && origin !== 'commit'
}

/** A state that is owed never reached the branch, so undoing it is giving it up. */
function forgive(project: Project, state: State): boolean {
  if (!isOwed(project, state)) return false
  project.database.transaction(() => {
    payOwed(project, [{ type: 'undoes', target: state.id }])
    audit(project, 'owed.dropped', state.id)
  })
  return true
}
