// Reaching an attempt's workspace: under its lock, in working order, and back from parking.
import { existsSync } from 'node:fs'
import { indexFile } from '../../git/index/index-reader.js'
import { stageTree } from '../../git/index/staging.js'
import { CallerNeeded, CommandError } from '../../system/errors.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { audit } from '../store/audit.js'
import { moveTree } from '../workspaces/pool/move.js'
import { openTree, type OpenTree, pathOf, updateTree } from '../workspaces/pool/pooled-tree.js'
import { retakeWorkspace } from '../workspaces/pool/take.js'
import { bringBack } from '../workspaces/pool/trash.js'
import type { Project } from '../project.js'
import { environmentFor, hopVariables } from '../workspaces/provision/environment.js'
import { withFittedTree } from '../workspaces/provision/provision.js'
import { runSetupIfDue } from '../workspaces/provision/setup.js'
import { getState } from '../store/states.js'
import {
  type Attempt,
  isUnfinished,
  updateAttempt,
  withAttempt,
  workspaceRow,
} from '../store/attempts.js'

/** An attempt whose lock is held, and its tree. */
export interface Workspace {
  attempt: Attempt
  open: OpenTree
}

export function withWorkspace<T>(
  project: Project,
  selected: Attempt,
  action: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  return withAttempt(project, selected, async (attempt) =>
    action(await reachWorkspace(project, attempt)),
  )
}

/** The caller holds the attempt's lock. */
export async function reachWorkspace(project: Project, attempt: Attempt): Promise<Workspace> {
  const row = workspaceRow(project, attempt.id)
  if (!row) {
    if (!isUnfinished(attempt)) throw finished(attempt)
    return unpark(project, attempt)
  }
  const open = workingTreeOf(project, attempt)
  if (!open) {
    const path = pathOf(project, row)
    throw new CommandError('workspace_broken', `the workspace '${path}' is missing or broken`, {
      next:
        `if the repository was moved, run 'git hop doctor --repair'; ` +
        `otherwise 'git hop restore ${attempt.headId}' makes a new one from the last state`,
      data: { workspace: path },
    })
  }
  await finishMove(project, { attempt, open })
  return { attempt, open }
}

/** Undefined if the attempt has no workspace, or it is broken. */
export function workingTreeOf(project: Project, attempt: Attempt): OpenTree | undefined {
  const row = workspaceRow(project, attempt.id)
  const open = row && openTree(project, row)
  return open && existsSync(indexFile(open.repository)) ? open : undefined
}

/** Brings the files to the attempt's newest state, if `restore` or `refresh` has yet to. */
export async function finishMove(project: Project, { attempt, open }: Workspace): Promise<void> {
  if (!attempt.movingFrom) return
  if (project.repository.resident) throw new CallerNeeded()
  const to = { tree: getState(project, attempt.headId).tree, head: attempt.commit }
  await moveTree(project, open, attempt.movingFrom, to)
  updateAttempt(project, attempt, { movingFrom: null })
}

export async function setUp(
  project: Project,
  { attempt, open }: Workspace,
  onOutput?: OutputListener,
): Promise<void> {
  const { root } = open.repository
  const env = environmentFor(project, root, hopVariables(project, root, attempt))
  await runSetupIfDue(project, open, env, onOutput)
}

export function finished({ id, status, headId }: Attempt): CommandError {
  return new CommandError('attempt_finished', `the attempt '${id}' is ${status}`, {
    next: `carry on from it with 'git hop prompt --from ${headId} PROMPT'`,
  })
}

async function unpark(project: Project, attempt: Attempt): Promise<Workspace> {
  if (project.repository.resident) throw new CallerNeeded()
  const { tree } = getState(project, attempt.headId)
  const taking = retakeWorkspace(project, attempt.parkedFrom, { tree, head: attempt.commit })
  return withFittedTree(project, taking, {}, async (open) => {
    const staged = attempt.stagedTree ?? tree
    if (staged !== tree) await stageTree(open.repository, staged)
    project.database.transaction(() => {
      updateTree(project, open.row, { attemptId: attempt.id })
      updateAttempt(project, attempt, { status: 'open', stagedTree: null, movingFrom: null })
      audit(project, 'attempt.unparked', attempt.id)
    })
    bringBack(project, open.row, attempt.id)
    return { attempt, open }
  })
}
