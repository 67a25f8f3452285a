import type { Project } from '../project.js'
import { targetBranch } from '../store/lineage.js'
import { newestEntries, type Page } from './entries.js'
import { taskMeant } from './subject.js'

export interface HistoryOptions {
  /** A state or an attempt: lists the states of its task. */
  state?: string
  /** Lists the states of every kind, task and branch. */
  all?: boolean
  /** Whose accepted states to list. By default, the root's branch. */
  branch?: string
  /** Default: 20. With 0 there is none. */
  limit?: number
}

export function history(project: Project, options: HistoryOptions = {}): Page {
  const { state, all, branch, limit = 20 } = options
  if (state !== undefined) {
    return newestEntries(project, limit, 'task_id = ?', taskMeant(project, state))
  }
  if (all) return newestEntries(project, limit)
  const accepted = "kind = 'accepted' AND branch = ?"
  return newestEntries(project, limit, accepted, targetBranch(project, branch))
}
