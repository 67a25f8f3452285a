import { targetBranch } from '../checkout/choose-branch.js'
import type { Project } from '../project.js'
import { newestEntries, type Page } from './entries.js'
import { selectTask } from './select.js'

export interface HistoryOptions {
  /** A state or an attempt: lists the states of its task. */
  state?: string
  /** Lists the states of every kind, task and branch. */
  all?: boolean
  /** Whose accepted states to list. By default, the root's branch. */
  branch?: string
  /** How many states to list. Default: 20. 0 means all. */
  limit?: number
}

export function history(project: Project, options: HistoryOptions = {}): Page {
  const { state, all, branch, limit = 20 } = options
  const taskId = selectTask(project, state)
  const acceptedOn = taskId || all ? undefined : targetBranch(project, branch)
  return newestEntries(project, limit, { taskId, acceptedOn })
}
