// Opens an attempt's workspace: takes its lock, checks it, and brings it back if it is parked.
import { existsSync } from 'node:fs'
import { indexFile } from '../../git/index/index-reader.js'
import { stageTree } from '../../git/index/staging.js'
import { tellUser } from '../../system/command-scope.js'
import { CommandError } from '../../system/errors.js'
import { withHopLock } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { type Attempt, isUnfinished } from '../store/attempts.js'
import { outputToShow, runPostCheckout } from '../workspaces/git-hooks.js'
import { moveWorktree } from '../workspaces/pool/move.js'
import { openWorktree, type OpenWorktree, pathOf } from '../workspaces/pool/pooled-worktree.js'
import { retakeWorkspace } from '../workspaces/pool/take.js'
import { restoreFromTrash } from '../workspaces/pool/trash.js'
import { type OutputListener, runCaptured } from '../workspaces/provision/captured-run.js'
import { environmentFor } from '../workspaces/provision/environment.js'
import { withProvisionedWorktree } from '../workspaces/provision/provision.js'
import { runSetupIfDue } from '../workspaces/provision/setup.js'
import { stageConflicts } from './unmerged.js'

/** An attempt whose lock is held, and its worktree. */
export interface Workspace {
  attempt: Attempt
  open: OpenWorktree
}

export function withWorkspace<T>(
  project: Project,
  selected: Attempt,
  action: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  return withAttemptLock(project, selected, async (attempt) =>
    action(await openWorkspace(project, attempt)),
  )
}

/** Opens the workspace of an attempt whose lock the caller holds. */
export async function openWorkspace(project: Project, attempt: Attempt): Promise<Workspace> {
  const row = project.worktrees.ofAttempt(attempt.id)
  if (!row) {
    if (!isUnfinished(attempt)) throw finishedError(attempt)
    return unpark(project, attempt)
  }
  const open = worktreeOf(project, attempt)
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
export function worktreeOf(project: Project, attempt: Attempt): OpenWorktree | undefined {
  const row = project.worktrees.ofAttempt(attempt.id)
  const open = row && openWorktree(project, row)
  return open && existsSync(indexFile(open.repository)) ? open : undefined
}

/** Finishes a `restore` or `refresh`: brings the files to the attempt's newest state. */
export async function finishMove(project: Project, { attempt, open }: Workspace): Promise<void> {
  if (!attempt.movingFrom) return
  const to = { tree: project.states.get(attempt.headId).tree, head: attempt.commit }
  await moveWorktree(project, open, attempt.movingFrom, to)
  project.attempts.update(attempt, { movingFrom: null })
}

export async function setUp(
  project: Project,
  { attempt, open }: Workspace,
  onOutput?: OutputListener,
): Promise<void> {
  const env = environmentFor(project, open.repository.root, attempt)
  await runSetupIfDue(project, open, env, onOutput)
}

/** Runs `post-checkout` in a workspace that an attempt has just been given. Returns notes. */
export function announceCheckout(
  project: Project,
  { attempt, open }: Workspace,
): Promise<string[]> {
  return runPostCheckout(project, open, environmentFor(project, open.repository.root, attempt))
}

/** Runs `hop.teardown` in a workspace that is about to be given up. Returns why it failed. */
export async function tearDown(
  project: Project,
  { attempt, open }: Workspace,
): Promise<string | undefined> {
  const command = project.config.text('hop.teardown')
  if (!command) return undefined
  // What is torn down must be set up again for the workspace's next attempt.
  project.worktrees.update(open.row, { setup: null })
  const { root } = open.repository
  const env = environmentFor(project, root, attempt)
  const run = await runCaptured(project, root, { argv: ['sh', '-c', command], env })
  if (run.exitCode === 0) return undefined
  return `'hop.teardown' failed with exit code ${run.exitCode}\n${outputToShow(run)}`.trimEnd()
}

export function finishedError({ name, status, headId }: Attempt): CommandError {
  return new CommandError('attempt_finished', `the attempt '${name}' is ${status}`, {
    next: `carry on from it with 'git hop prompt --from ${headId} PROMPT'`,
  })
}

async function unpark(project: Project, attempt: Attempt): Promise<Workspace> {
  const { tree } = project.states.get(attempt.headId)
  const taking = retakeWorkspace(project, attempt.parkedFrom, { tree, head: attempt.commit })
  return withProvisionedWorktree(project, taking, {}, async (open) => {
    const staged = attempt.stagedTree ?? tree
    if (staged !== tree) await stageTree(open.repository, staged)
    project.database.transaction(() => {
      project.worktrees.update(open.row, { attemptId: attempt.id })
      project.attempts.update(attempt, { status: 'open', stagedTree: null, movingFrom: null })
      project.audit.add('attempt.unparked', attempt.id)
    })
    restoreFromTrash(project, open.row, attempt.id)
    await stageConflicts(project, { attempt, open })
    for (const note of await announceCheckout(project, { attempt, open })) tellUser(note)
    return { attempt, open }
  })
}

/** Runs `action` on the attempt as it is once its lock is held. Not re-entrant. */
export function withAttemptLock<T>(
  project: Project,
  { id }: Attempt,
  action: (attempt: Attempt) => Promise<T>,
): Promise<T> {
  requireWriteAccess(project.repository)

  return withHopLock(project, id, () => action(project.attempts.get(id)))
}
