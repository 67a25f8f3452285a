// What a new tree needs to know of the root. Nothing is accepted or overwritten on its word.
import { existsSync } from 'node:fs'
import { countIndexEntries, gitStatus } from '../../../git/index/status.js'
import { pathText, type TreePath } from '../../../system/tree-path.js'
import { statCacheFileOf, statusOf } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'
import { rootEdits, treeInRoot } from '../../checkout/edits.js'
import { rootWorktree } from '../../checkout/root-worktree.js'

export interface Glance {
  ignored: TreePath[]
  /** The user's uncommitted paths. Empty unless they were asked for. */
  edits: string[]
}

const MANY_FILES = 2000

/** Whether a survey would have to read every file of a large root. The background upkeep does that. */
export function rootIsUnread(project: Project): boolean {
  const hasStatCache = existsSync(statCacheFileOf(rootWorktree(project)))
  return !hasStatCache && countIndexEntries(project.repository) >= MANY_FILES
}

export async function glanceAtRoot(project: Project, { withEdits = false } = {}): Promise<Glance> {
  if (rootIsUnread(project)) {
    const { changed, ignored } = await gitStatus(project.repository)
    return { ignored, edits: withEdits ? changed.map(pathText) : [] }
  }
  const { differences, ignored } = await statusOf(rootWorktree(project), await treeInRoot(project))
  return { ignored, edits: withEdits && differences.length > 0 ? await rootEdits(project) : [] }
}
