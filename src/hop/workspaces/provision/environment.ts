// The environment of a command that Hop runs in one of its worktrees.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../../git/repository/discovery.js'
import { isInside } from '../../../system/folder.js'
import type { Project } from '../../project.js'
import type { Attempt } from '../../store/attempts.js'
import { ownBuildCaches } from './build-caches.js'

const SEARCH_PATHS = ['PYTHONPATH', 'NODE_PATH']

export function hopVariables(
  project: Project,
  workspace: string,
  attempt: Attempt | undefined,
  stateId = attempt?.headId,
): Record<string, string> {
  return {
    HOP_ROOT: project.repository.root,
    HOP_WORKSPACE: workspace,
    HOP_STATE_ID: stateId ?? '',
    HOP_TASK_ID: attempt?.taskId ?? '',
    HOP_ATTEMPT_ID: attempt?.id ?? '',
    HOP_AGENT: attempt?.agent ?? '',
    HOP_PORT: String(attempt?.port ?? ''),
    ...(workspace ? ownBuildCaches(workspace, project.repository.env) : {}),
  }
}

/**
 * The caller's environment with Hop's variables. Search paths that lead into the root or into the
 * caller's workspace lead into `worktree` instead, and its own `.venv` is the active one.
 */
export function environmentFor(
  project: Project,
  worktree: string,
  attempt: Attempt | undefined,
  stateId?: string,
  workspace?: string,
): Environment {
  const variables = hopVariables(project, worktree, attempt, stateId)
  const env: Environment = { ...project.repository.env, ...variables, PWD: worktree }
  const checkouts = [worktree, ...(workspace ? [workspace] : []), project.repository.root]
  const repoint = (entry: string): string => {
    const checkout = checkouts.find((each) => isInside(entry, each))
    return checkout ? worktree + entry.slice(checkout.length) : entry
  }
  for (const name of SEARCH_PATHS) env[name] &&= env[name].split(':').map(repoint).join(':')
  env.PATH &&= env.PATH.split(':')
    .map((entry) => (entry.endsWith('/node_modules/.bin') ? repoint(entry) : entry))
    .join(':')
  const venv = join(worktree, '.venv')
  if (!existsSync(join(venv, 'pyvenv.cfg'))) return env
  return { ...env, VIRTUAL_ENV: venv, PATH: `${venv}/bin:${env.PATH ?? ''}` }
}
