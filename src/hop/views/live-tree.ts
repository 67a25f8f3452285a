// A workspace as it is this moment, seen without its lock and without making a state. The blobs and
// trees that this writes are named by nothing, so Git prunes them in time.
import { toCommandError } from '../../system/errors.js'
import { storeContent } from '../attempts/save-work.js'
import { worktreeOf } from '../attempts/workspace.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'

export interface Live {
  tree: string
  /** Why the workspace could not be read; `tree` is then that of the attempt's newest state. */
  problem: string | null
}

export async function liveTree(project: Project, attempt: Attempt): Promise<Live> {
  // The newest state stands in for a workspace that is gone, or half rewritten by a restore or a
  // refresh. If that state is forgotten, its base does.
  const tree = project.forgotten.shownTreeOf(project.states.get(attempt.headId))
  const isBeingRewritten = !!attempt.movingFrom
  if (isBeingRewritten || !project.worktrees.ofAttempt(attempt.id)) return { tree, problem: null }
  const open = worktreeOf(project, attempt)
  if (!open) return { tree, problem: 'its workspace is missing or broken' }
  try {
    return { tree: (await storeContent(project, { attempt, open })).tree, problem: null }
  } catch (error) {
    // One workspace in trouble must not hide the others.
    return { tree, problem: toCommandError(error).message }
  }
}
