// A caller's profile is what another process must share with it to work on its behalf, as a server
// does, or a landing that checks a batch: the installation, Node, the mounts and the rights.
import { statSync } from 'node:fs'
import { packageFile } from './package.js'
import { namespaceOf, procFile } from './process-state.js'

interface CallerProfile {
  /** The same for all callers that may work for each other. */
  description: string
  /** In a sandbox, the id of its first process. Otherwise 0. */
  sandbox: number
}

const CAPABILITIES = /^Cap\w+:.*/gm
const RESTRICTIONS = /^(NoNewPrivs|Seccomp\w*):.*/gm

export function ownProfile(): CallerProfile {
  const { dev, ino } = statSync('/')
  const status = procFile('self', 'status')
  const sandbox = findSandbox(status)
  const description = JSON.stringify([
    [packageFile(), process.execPath, process.version],
    [dev, ino, ['mnt', 'pid', 'user'].map((kind) => namespaceOf('self', kind))],
    [process.getegid!(), process.getgroups!().sort(), process.umask(), status.match(CAPABILITIES)],
    [sandbox, status.match(RESTRICTIONS), procFile('self', 'attr/current')],
  ])
  return { description, sandbox }
}

/**
 * No process can read a sandbox's rules, so two sandboxes may look alike and allow different things.
 * They are told apart by their first process: the one whose parent has other restrictions or mounts.
 */
function findSandbox(ownStatus: string): number {
  const restrictions = String(ownStatus.match(RESTRICTIONS))
  const mounts = namespaceOf('self', 'mnt')
  for (let pid = process.pid, status = ownStatus; ;) {
    const parent = Number(/^PPid:\t(\d+)/m.exec(status)?.[1])
    status = parent ? procFile(parent, 'status') : ''
    if (!status) return 0
    if (String(status.match(RESTRICTIONS)) !== restrictions) return pid
    if ((namespaceOf(parent, 'mnt') ?? mounts) !== mounts) return pid
    pid = parent
  }
}
