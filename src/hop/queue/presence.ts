// Whether the command behind a row of the queue is still there, and able to act.
import { join } from 'node:path'
import { lazy } from '../../system/lazy.js'
import { isHeld } from '../../system/lock.js'
import { isSuspended, namespaceOf } from '../../system/process-state.js'
import type { Project } from '../project.js'
import type { QueueRow } from '../store/queue.js'

/** A process id means something only to those who share this. */
export const ownPidNamespace = lazy(() => namespaceOf('self', 'pid') ?? '')

/** The file that an entry's command keeps locked for as long as it is in the queue. */
export function presenceFile({ folder }: Project, id: string): string {
  return join(folder, 'queue', id)
}

export function presenceOf(project: Project, row: QueueRow): 'running' | 'suspended' | 'gone' {
  if (!isHeld(presenceFile(project, row.id))) return 'gone'
  return row.pidNamespace === ownPidNamespace() && isSuspended(row.pid) ? 'suspended' : 'running'
}
