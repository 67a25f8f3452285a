import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import { withWorkspace } from '../attempts/workspace.js'
import type { Project } from '../project.js'
import { workspacePath } from '../workspaces/pool/pooled-worktree.js'

/** Where an attempt's workspace is. A parked one is brought back. */
export async function path(
  project: Project,
  { state }: AttemptOptions = {},
): Promise<{ name: string; workspace: string }> {
  const attempt = selectAttempt(project, state)
  const workspace =
    workspacePath(project, attempt.id) ??
    (await withWorkspace(project, attempt, async ({ open }) => open.repository.root))
  return { name: attempt.name, workspace }
}
