// Talks to Git's own `fsmonitor--daemon`: one pkt-line with a token, then a flush. The answer is a
// new token and the paths changed since. The daemon first waits for a cookie file of its own, so
// that the answer holds every change made before the question.
import { connect } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { pathFromBytes, type TreePath } from '../../system/tree-path.js'
import type { Repository } from './repository.js'
import { git } from './run.js'

interface MonitorAnswer {
  token: string
  /** Undefined if the daemon cannot tell. A directory ends in `/`. */
  paths: TreePath[] | undefined
}

export const NO_TOKEN = 'builtin:fake'
const FLUSH = '0000'
const PATIENCE_MS = 5000

/** Starts the daemon unless it runs already. Does nothing where Git has none. */
export async function startMonitor(repository: Repository): Promise<void> {
  await git(repository, ['fsmonitor--daemon', 'start'], { expect: [1, 128, 129], verbatim: true })
}

/** Undefined if no daemon gives a whole answer. */
export async function askMonitor(
  gitDir: string,
  token: string,
): Promise<MonitorAnswer | undefined> {
  const socket = connect(join(gitDir, 'fsmonitor--daemon.ipc'))
  socket.setTimeout(PATIENCE_MS, () => socket.destroy())
  socket.write((token.length + 4).toString(16).padStart(4, '0') + token + FLUSH)
  const packets = await buffer(socket).then(pathFromBytes, () => '')
  let [payload, at] = ['', 0]
  for (let length; (length = parseInt(packets.slice(at, at + 4), 16)) >= 4; at += length) {
    payload += packets.slice(at + 4, at + length)
  }
  const [next, ...paths] = payload.split('\0').filter(Boolean) as TreePath[]
  if (!next || packets.slice(at) !== FLUSH) return undefined
  return { token: next, paths: paths.includes('/' as TreePath) ? undefined : paths }
}
