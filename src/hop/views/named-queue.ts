import type { Project } from '../project.js'
import { type QueueEntry, queueView, type RunningCheck } from './queue.js'

export interface NamedEntry extends QueueEntry {
  /** The name of its attempt; null for an undo, a capture, a pull or a push. */
  name: string | null
}

export interface NamedQueue {
  entries: NamedEntry[]
  check: RunningCheck | null
}

/** The landing queue, as `board` and `status` show it. */
export function namedQueue(project: Project): NamedQueue {
  const { entries, check = null } = queueView(project)
  const named = entries.map((each) => ({
    ...each,
    name: each.attemptId && project.attempts.get(each.attemptId).name,
  }))
  return { entries: named, check }
}
