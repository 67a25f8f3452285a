import type { Project } from '../project.js'
import { hopVariables } from '../workspaces/provision/environment.js'
import { workspacePath } from '../store/attempts.js'
import type { AttemptOptions } from './checkpoint.js'
import { selectAttempt } from '../attempts/select.js'

/** The variables that Hop gives an attempt's commands. A parked attempt has no HOP_WORKSPACE. */
export function env(project: Project, { state }: AttemptOptions = {}): Record<string, string> {
  const attempt = selectAttempt(project, state)
  return hopVariables(project, workspacePath(project, attempt.id) ?? '', attempt)
}
