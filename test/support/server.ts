// A repository whose server is running.
import { setTimeout as sleep } from 'node:timers/promises'
import { FILES } from './hyperion.js'
import { type Place, Sandbox } from './sandbox.js'

export const serverOf = (repo: Place) => repo.hyperion('server', 'status')

export function served(t) {
  const sandbox = new Sandbox(t, { server: true })
  const repo = sandbox.repo(FILES)
  repo.hyperion('checkpoint')
  // On a busy machine, the client may not have waited for the server to start.
  for (let tries = 0; tries < 10 && !serverOf(repo).memoryBytes; tries++) repo.hyperion('status')
  return { sandbox, repo, server: serverOf(repo) }
}

export async function until(holds: () => unknown) {
  for (const deadline = Date.now() + 30_000; !holds(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`it never came true: ${holds}`)
  }
}
