// A workspace as it is this moment, seen without its lock and without making a state. The blobs and
// trees that this writes are named by nothing, so Git prunes them in time.
import { indexFile } from '../../git/index/index-reader.js'
import { toCommandError } from '../../system/errors.js'
import { statStamp } from '../../system/read-file.js'
import { onDisk } from '../../system/tree-path.js'
import { storeContent } from '../attempts/save-work.js'
import { type Workspace, worktreeOf } from '../attempts/workspace.js'
import { isRepository } from '../checkout/files/submodules.js'
import { statusOf } from '../checkout/files/worktree.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import { cached } from './view-cache.js'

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
    return { tree: await contentOf(project, { attempt, open }), problem: null }
  } catch (error) {
    // One workspace in trouble must not hide the others.
    return { tree, problem: toCommandError(error).message }
  }
}

/** Stores the content, unless the files and the index are as they were when it was last stored. */
async function contentOf(project: Project, workspace: Workspace): Promise<string> {
  const { attempt, open } = workspace
  const status = await statusOf(open, project.states.get(attempt.headId).tree)
  const { differences } = status
  const store = async (): Promise<string> =>
    (await storeContent(project, workspace, { status })).tree
  // A status says nothing of a submodule's commit, and the worktree may have settings of its own.
  if (!open.config || differences.some((each) => isRepository(each.onDisk))) return store()
  // The stamps cover a file that changes between the status and its storing.
  const files = differences.map(({ path }) => onDisk(open.repository.root, path))
  const stamps = [indexFile(open.repository), ...files].map(statStamp)
  const question = ['content', attempt.headId, differences, stamps]
  return cached(project, question, store, (tree) => tree)
}
