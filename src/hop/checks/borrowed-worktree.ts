import type { Environment } from '../../git/repository/discovery.js'
import { ifVisible } from '../../system/process-state.js'
import type { Project } from '../project.js'
import { removeSurplusCopies } from '../workspaces/dependencies/surplus.js'
import { type Position, undoEdits } from '../workspaces/pool/move.js'
import { openWorktree, type OpenWorktree } from '../workspaces/pool/pooled-worktree.js'
import { takeWorktree } from '../workspaces/pool/take.js'
import { borrowPorts } from '../workspaces/ports.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { environmentFor } from '../workspaces/provision/environment.js'
import { withProvisionedWorktree } from '../workspaces/provision/provision.js'
import { runSetupIfDue } from '../workspaces/provision/setup.js'

export interface BorrowRequest extends Position {
  kind: 'check' | 'integration'
  /** The attempt whose variables and dependencies to use. */
  attemptId?: string | null
  stateId?: string
  /** Receives the output of `hop.setup`. */
  onOutput?: OutputListener
}

export interface Borrowed {
  open: OpenWorktree
  /** The Git tree that its files and index hold. */
  tree: string
  env: Environment
  /** Reasons why a command that runs there may not test exactly that tree. */
  notes: string[]
}

/** Lends `use` a worktree, with dependencies, included files and hooks in place. */
export async function withBorrowedWorktree<T>(
  project: Project,
  wanted: BorrowRequest,
  use: (borrowed: Borrowed) => Promise<T>,
): Promise<T> {
  const attempt = wanted.attemptId ? project.attempts.get(wanted.attemptId) : undefined
  const row = attempt && project.worktrees.ofAttempt(attempt.id)
  const workspace = row && openWorktree(project, row)
  const taking = takeWorktree(project, wanted.kind, wanted)
  return withProvisionedWorktree(project, taking, { workspace }, async (open, notes) => {
    const { port, lock } = borrowPorts(project, attempt)
    // The environment is computed again after `hop.setup`, which may make a `.venv`.
    const env = (): Environment => ({
      ...environmentFor(
        project,
        open.repository.root,
        attempt,
        wanted.stateId,
        workspace?.repository.root,
      ),
      HOP_PORT: String(port),
    })
    try {
      // An installer may rewrite its lockfile, and the check is to run on exactly this tree.
      if (await runSetupIfDue(project, open, env(), wanted.onOutput)) {
        await undoEdits(project, open, wanted)
      }
      return await use({ open, tree: wanted.tree, env: env(), notes })
    } finally {
      lock.release()
      // A failure here only costs disk space, and must not hide the check's result.
      ifVisible(() => removeSurplusCopies(project, open))
    }
  })
}
