import type { Environment } from '../../git/repository/discovery.js'
import { CallerNeeded } from '../../system/errors.js'
import { getAttempt, workspaceRow } from '../store/attempts.js'
import { type Position, undoEdits } from '../workspaces/pool/move.js'
import { openTree, type OpenTree } from '../workspaces/pool/pooled-tree.js'
import { takeTree } from '../workspaces/pool/take.js'
import type { Project } from '../project.js'
import { environmentFor, hopVariables } from '../workspaces/provision/environment.js'
import { withFittedTree } from '../workspaces/provision/provision.js'
import { runSetupIfDue } from '../workspaces/provision/setup.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

export interface Borrowing extends Position {
  kind: 'check' | 'integration'
  /** Whose variables and dependencies to use. */
  attemptId?: string | null
  stateId?: string
  /** Hears `hop.setup`. */
  onOutput?: OutputListener
}

export interface Borrowed {
  open: OpenTree
  /** The Git tree that its files and index hold. */
  tree: string
  /** For commands that run there. */
  env: Environment
  /** Why what runs there may not be a test of exactly that tree. */
  notes: string[]
}

/** Lends `use` a tree of its own, with dependencies, included files and hooks in place. */
export async function withBorrowedTree<T>(
  project: Project,
  wanted: Borrowing,
  use: (borrowed: Borrowed) => Promise<T>,
): Promise<T> {
  if (project.repository.resident) throw new CallerNeeded()
  const attempt = wanted.attemptId ? getAttempt(project, wanted.attemptId) : undefined
  const row = attempt && workspaceRow(project, attempt.id)
  const workspace = row && openTree(project, row)
  const taking = takeTree(project, wanted.kind, wanted)
  return withFittedTree(project, taking, { workspace }, async (open, notes) => {
    const { repository } = open
    const variables = hopVariables(project, repository.root, attempt, wanted.stateId)
    const env = (): Environment =>
      environmentFor(project, repository.root, variables, workspace?.repository.root)
    // An installer may rewrite its lock file, and the check is to run on exactly this tree.
    if (await runSetupIfDue(project, open, env(), wanted.onOutput)) {
      await undoEdits(project, open, wanted)
    }
    return use({ open, tree: wanted.tree, env: env(), notes })
  })
}
