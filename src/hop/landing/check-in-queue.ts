import type { Project } from '../project.js'
import { withTurn } from '../queue/place.js'
import { whileShown } from '../queue/running-check.js'
import type { Ticket } from '../store/queue.js'
import type { CheckMonitor } from './pass-checks.js'

/**
 * For a check that accepts nothing, such as that of a task's branch. It waits its turn, is shown,
 * and stops if its attempt is cancelled.
 */
export function inQueue(project: Project, ticket: Ticket): CheckMonitor {
  return (command, run) =>
    withTurn(project, ticket, (place) =>
      place.watch(
        () => place.requireTurn(),
        () => whileShown(project, { entryId: place.id, members: [place.id], command }, run),
      ),
    )
}
