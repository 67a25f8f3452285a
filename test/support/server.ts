// A repository whose server is running.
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
