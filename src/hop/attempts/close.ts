// The end of an attempt. Its last content is always saved as a state first.
import { operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import type { Project } from '../project.js'
import { type Attempt, isUnfinished } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { workspacePath } from '../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../workspaces/pool/retire.js'
import { clearOut } from '../workspaces/pool/trash.js'
import { requireNotCancelled } from './cancelled.js'
import { isAllLanded } from './landed.js'
import { appendState, saveWork, storeContent, type StoredContent } from './save-work.js'
import { hasSubmoduleCheckout, unsharedSubmodule } from './submodule-work.js'
import {
  finishedError,
  finishMove,
  tearDown,
  withAttemptLock,
  type Workspace,
  worktreeOf,
} from './workspace.js'

export interface Finished {
  attempt: Attempt
  /** The state that holds the attempt's last content. */
  state: State
  /** The workspace's path. Null if it went back to the pool. */
  workspace: string | null
  /** Why the workspace was not freed, if it was not. */
  kept: string | null
}

export interface Outcome {
  status: 'completed' | 'cancelled' | 'failed'
  summary?: string | null
  answer?: string
  /** Why it is cancelled. */
  reason?: string
}

/** Ends an attempt, whose lock the caller holds. Doing it twice does no harm. */
export async function closeAttempt(
  project: Project,
  attempt: Attempt,
  { status, summary = attempt.summary, answer, reason }: Outcome,
): Promise<Finished> {
  if (attempt.status !== status) {
    if (attempt.status === 'cancelled') requireNotCancelled(project, attempt.id)
    const mayEnd =
      status === 'cancelled' ? isCancellable(project, attempt) : !isOver(project, attempt)
    if (!mayEnd) throw finishedError(attempt)
  }
  const cancelReason = reason ?? attempt.cancelReason
  const open = worktreeOf(project, attempt)
  const workspace = open && { attempt, open }
  const { content, kept: mustStay } = workspace
    ? await saveBeforeClosing(project, workspace)
    : { content: undefined, kept: workspacePath(project, attempt.id) && 'it is missing or broken' }
  // An agent is told the reason by its workspace, so that must not pass to another attempt yet.
  const isWanted = workspace && cancelReason ? 'its agent is told the reason there' : null
  const kept = mustStay ?? isWanted ?? (workspace && (await tearDown(project, workspace))) ?? null
  const frees = workspace && content && !kept
  if (frees) await clearOut(project, open.row, content.status)

  const record = (): void => {
    project.attempts.update(attempt, { status, summary, cancelReason })
    if (status === 'cancelled') project.reviews.removeOfAttempt(attempt.id)
    if (answer) project.attempts.setAnswer(attempt.id, answer)
    if (frees) project.worktrees.update(open.row, { attemptId: null })
    project.audit.add(`attempt.${status}`, attempt.id, { freed: !!frees })
  }
  if (status !== 'completed' && attempt.status !== status) {
    const { tree } = project.states.get(attempt.headId)
    const last = { kind: status, tree, commit: attempt.commit, summary }
    await appendState(project, { attempt }, last, record)
  } else {
    project.database.transaction(record)
  }
  // A submodule's checkout would be at the wrong commit for the next attempt.
  if (frees && hasSubmoduleCheckout(content)) await retireIfFree(project, open.row)
  const state = project.states.get(attempt.headId)
  return { attempt, state, workspace: workspacePath(project, attempt.id), kept }
}

/** An attempt that is over can still be cancelled while its last proposal could land. */
export function isCancellable(project: Project, attempt: Attempt): boolean {
  if (!isOver(project, attempt)) return true
  const [proposal] = project.states.proposalsOf(attempt.id)
  return !!proposal && !project.states.landingOf(proposal.id) && !project.forgotten.has(proposal)
}

function isOver(project: Project, attempt: Attempt): boolean {
  return !isUnfinished(attempt) && !workspacePath(project, attempt.id)
}

/** Takes an attempt's lock and ends it, unless it has ended already. */
export function closeIfUnfinished(
  project: Project,
  selected: Attempt,
  outcome: Outcome,
): Promise<void> {
  return withAttemptLock(project, selected, async (attempt) => {
    if (isUnfinished(attempt)) await closeAttempt(project, attempt, outcome)
  })
}

/** Saves the workspace, looking at every file, and says why it must stay, if it must. */
async function saveBeforeClosing(
  project: Project,
  workspace: Workspace,
): Promise<{ content?: StoredContent; kept: string | null }> {
  try {
    await finishMove(project, workspace)
    const content = await storeContent(project, workspace, { scan: true })
    const { id, tree } = await saveWork(project, workspace, content)
    const { attempt } = workspace
    if (!isAllLanded(project, attempt, tree) && !project.taskBranches.hasTree(attempt.id, tree)) {
      return { content, kept: `it holds work that has not landed, which is saved as ${id}` }
    }
    // The commits of an unfinished rebase or merge are reachable only from the workspace.
    const operation = operationUnderWay(workspace.open.repository)
    if (operation) return { content, kept: `a ${operation} is under way in it` }
    return { content, kept: (await unsharedSubmodule(workspace, content)) ?? null }
  } catch (error) {
    if (error instanceof RefusedError) return { kept: error.message }
    throw error
  }
}
