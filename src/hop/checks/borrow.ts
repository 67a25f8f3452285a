import type { Environment } from '../../git/discovery.js'
import type { Repository } from '../../git/repository.js'
import { detachHead } from '../../git/worktrees.js'
import { CallerNeeded } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import { type Attempt, getAttempt, workspaceRow } from '../attempts/attempt.js'
import type { DiskSite } from '../disk/site.js'
import { editsIn, type Position, undoEdits } from '../pool/move.js'
import { openTree } from '../pool/pooled-tree.js'
import { takeTree } from '../pool/take.js'
import type { Project } from '../project.js'
import { environmentFor, hopVariables } from '../provision/environment.js'
import { withFittedTree } from '../provision/provision.js'
import { runSetupIfDue } from '../provision/setup.js'
import type { OutputListener } from './captured-run.js'

export interface Borrowing extends Position {
  kind: 'check' | 'integration'
  /** Whose variables and dependencies to use. */
  attemptId?: string | null
  stateId?: string
  /** Hears `hop.setup`. */
  onOutput?: OutputListener
}

export interface Borrowed {
  repository: Repository
  site: DiskSite
  /** The Git tree that its files and index hold. */
  tree: string
  attempt: Attempt | undefined
  /** For commands that run there. */
  env: Environment
  notes: string[]
  setHead(commit: string): void
  /** The paths of the tree that have been edited or deleted since. */
  changedPaths(): Promise<TreePath[]>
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
    return use({
      repository,
      site: open,
      tree: wanted.tree,
      attempt,
      env: env(),
      notes,
      setHead: (commit) => detachHead(repository, commit),
      changedPaths: async () =>
        (await editsIn(open, wanted.tree)).filter(({ before }) => before).map(({ path }) => path),
    })
  })
}
