import { type AttemptOptions, selectAttempt } from '../attempts/select.js'
import type { Project } from '../project.js'
import { workspacePath } from '../workspaces/pool/pooled-worktree.js'
import { hopVariables } from '../workspaces/provision/environment.js'

/** The variables that Hop gives an attempt's commands. A parked attempt has no HOP_WORKSPACE. */
export function env(project: Project, { state }: AttemptOptions = {}): Record<string, string> {
  const attempt = selectAttempt(project, state)
  return hopVariables(project, workspacePath(project, attempt.id) ?? '', attempt)
}
