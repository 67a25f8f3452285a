// Each unfinished attempt has ten ports of its own, so that their dev servers do not collide.
import type { Config } from '../../git/repository/config.js'
import { CommandError } from '../../system/errors.js'
import type { Project } from '../project.js'

const PORTS_EACH = 10
const LAST_PORT = 65_535

/** The first of ten unused ports. Call it in the transaction that inserts the attempt. */
export function freePort(project: Project): number {
  const taken = project.attempts.unfinished().sort((a, b) => a.port - b.port)
  let port = firstPort(project.config) + PORTS_EACH
  for (const other of taken) {
    if (Math.abs(other.port - port) < PORTS_EACH) port = other.port + PORTS_EACH
  }
  if (port + PORTS_EACH - 1 <= LAST_PORT) return port
  throw new CommandError('no_ports', 'there are no ports left for another attempt', {
    next: "finish some attempts with 'git hop cancel', or lower 'hop.portBase'",
  })
}

/** The first ten ports serve checks that belong to no attempt. */
export function firstPort(config: Config): number {
  return config.number('hop.portBase', 20_000)
}
