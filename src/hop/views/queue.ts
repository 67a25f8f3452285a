// The landing queue as it is now. It starts no program, writes nothing and waits for nobody.
import type { Project } from '../project.js'
import { presenceOf } from '../queue/presence.js'
import type { QueueRow, Ticket } from '../store/queue.js'

export interface QueueEntry extends Omit<Ticket, 'batchKey'> {
  /** From 1, in order of arrival. */
  position: number
  /** When it joined the queue. */
  since: number
  /** `merging` covers all of a landing's own work: the merge, the commit hooks and signing. */
  status: 'waiting' | 'merging' | 'checking' | 'suspended'
}

export interface RunningCheck {
  command: string[]
  startedAt: number
  /** The attempts whose work it tests. */
  attemptIds: string[]
  /** The end of its output so far, redacted. */
  output: string
}

export interface QueueView {
  entries: QueueEntry[]
  check?: RunningCheck
}

export function queueView(project: Project): QueueView {
  const { database, queue } = project
  const [rows, stored] = database.snapshot(() => [queue.all(), queue.runningCheck()] as const)
  const present = rows
    .map((row) => ({ ...row, presence: presenceOf(project, row) }))
    .filter(({ presence }) => presence !== 'gone')
  const running = present.some(({ id }) => id === stored?.entryId) ? stored : undefined
  const isChecked = ({ id }: QueueRow): boolean => !!running?.members.includes(id)

  const entries = present.map((row, index): QueueEntry => {
    const { kind, attemptId, stateId, title, branch, joinedAt: since } = row
    const isMerging = row.hasTurn || row.step === 'asked'
    const activity = isChecked(row) ? 'checking' : isMerging ? 'merging' : 'waiting'
    const status = row.presence === 'suspended' ? 'suspended' : activity
    return { position: index + 1, kind, attemptId, stateId, title, branch, since, status }
  })
  if (!running) return { entries }
  const { command, startedAt, output } = running
  const attemptIds = present.filter(isChecked).flatMap(({ attemptId }) => attemptId ?? [])
  return { entries, check: { command, startedAt, attemptIds, output } }
}
