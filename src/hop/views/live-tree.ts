// A workspace as it is this moment, seen without its lock and without making a state. The blobs and
// trees that this writes are named by nothing, so Git prunes them in time.
import { toCommandError } from '../../system/errors.js'
import { freeze } from '../attempts/freeze.js'
import { worktreeOf } from '../attempts/workspace.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'

export interface Live {
  tree: string
  /** Why the workspace could not be read; `tree` is then that of the attempt's newest state. */
  problem: string | null
}

export async function liveTree(project: Project, attempt: Attempt): Promise<Live> {
  const tree = project.forgotten.shownTreeOf(project.states.get(attempt.headId))
  if (attempt.movingFrom || !project.worktrees.ofAttempt(attempt.id)) return { tree, problem: null }
  const open = worktreeOf(project, attempt)
  if (!open) return { tree, problem: 'its workspace is missing or broken' }
  try {
    return { tree: (await freeze(project, { attempt, open })).tree, problem: null }
  } catch (error) {
    // One workspace in trouble must not hide the others.
    return { tree, problem: toCommandError(error).message }
  }
}
