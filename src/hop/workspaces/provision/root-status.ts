// The root's ignored and edited paths, for provisioning and for notes. This may come from `git
// status`, so nothing is accepted or overwritten on its word.
import { existsSync } from 'node:fs'
import { countIndexEntries, gitStatus } from '../../../git/index/status.js'
import { pathText, type TreePath } from '../../../system/tree-path.js'
import { rootEdits, treeInRoot } from '../../checkout/edits.js'
import { rootWorktree, statCacheFileOf, statusOf } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'

export interface RootStatus {
  ignored: TreePath[]
  /** The user's uncommitted paths. Empty unless they were asked for. */
  edits: string[]
}

const MANY_FILES = 2000

/** Whether a large root has no stat cache yet. The background upkeep then makes one. */
export function rootNeedsFirstScan(project: Project): boolean {
  const hasStatCache = existsSync(statCacheFileOf(rootWorktree(project)))
  return !hasStatCache && countIndexEntries(project.repository) >= MANY_FILES
}

export async function readRootStatus(
  project: Project,
  { withEdits = false } = {},
): Promise<RootStatus> {
  if (rootNeedsFirstScan(project)) {
    const { changed, ignored } = await gitStatus(project.repository)
    return { ignored, edits: withEdits ? changed.map(pathText) : [] }
  }
  const { differences, ignored } = await statusOf(rootWorktree(project), await treeInRoot(project))
  return { ignored, edits: withEdits && differences.length > 0 ? await rootEdits(project) : [] }
}
