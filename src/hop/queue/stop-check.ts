import { CommandError } from '../../system/errors.js'
import type { Project } from '../project.js'
import { endProgramOfSuspended } from './place.js'
import { presenceOf } from './presence.js'

export interface StoppedCheck {
  command: string[]
  /** The titles of what it was checking. */
  stopped: string[]
}

/** Takes all that the running check tests out of the queue, which ends it. No attempt is cancelled. */
export function stopRunningCheck(project: Project): StoppedCheck {
  const { queue } = project
  const check = queue.runningCheck()
  const runner = check && queue.find(check.entryId)
  if (!check || !runner || presenceOf(project, runner) === 'gone') {
    throw new CommandError('no_running_check', 'no check is running in the queue', {
      next: "see 'git hop board'",
    })
  }
  const rows = queue.all().filter(({ id }) => check.members.includes(id))
  queue.removeAll(check.members)
  endProgramOfSuspended(project, runner)
  return { command: check.command, stopped: rows.map(({ title }) => title) }
}
