// Tells the caller of a waiting landing where it stands.
import { currentScope } from '../../system/command-scope.js'
import { quoteList } from '../../system/wording.js'
import { attemptNameOf } from '../attempts/names.js'
import type { Project } from '../project.js'
import type { QueueRow } from '../store/queue.js'
import { presenceOf } from './presence.js'

const LOOK_EVERY_MS = 1000
const MAX_NAMES = 3

export class WaitingNotices {
  private lookAt = performance.now() + LOOK_EVERY_MS
  private told: string | undefined

  constructor(
    private readonly project: Project,
    private readonly id: string,
  ) {}

  /** Speaks after the first second, and then only when something has changed. */
  tellIfDue(): void {
    const { tell } = currentScope()
    if (!tell || performance.now() < this.lookAt) return
    this.lookAt = performance.now() + LOOK_EVERY_MS
    const notice = this.notice()
    if (notice && notice !== this.told) tell((this.told = notice))
  }

  private notice(): string | undefined {
    const { project, id } = this
    const rows = project.queue.all().filter((row) => presenceOf(project, row) === 'running')
    const check = project.queue.runningCheck()
    const checked = rows.filter((row) => check?.members.includes(row.id))
    if (checked.some((row) => row.id === id)) {
      return batchNotice(
        project,
        checked.filter((row) => row.id !== id),
      )
    }
    const own = rows.findIndex((row) => row.id === id)
    const ahead = rows.filter((row, index) => index < own || row.hasTurn || checked.includes(row))
    const isBetweenSteps = !check && rows[own]?.step === 'built'
    if (ahead.length === 0 || isBetweenSteps) return undefined
    const running = check ? `; '${check.command.join(' ')}' is running` : ''
    return `waiting as number ${ahead.length + 1} in the queue, behind ${quotedNames(project, ahead)}${running}`
  }
}

export function batchNotice(project: Project, others: readonly QueueRow[]): string {
  return `waiting for the check of one batch with ${quotedNames(project, others)}`
}

export function memberNotice(project: Project, member: QueueRow): string {
  return `waiting for the commit hooks or the signer of ${quotedNames(project, [member])}, in the same batch`
}

function quotedNames(project: Project, rows: readonly QueueRow[]): string {
  const names = rows.map(({ attemptId, title }) =>
    attemptId ? attemptNameOf(project, project.attempts.get(attemptId)) : title,
  )
  return quoteList(names, MAX_NAMES)
}
