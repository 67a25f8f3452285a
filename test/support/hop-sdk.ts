// Hop in this process, for tests whose subject is not the command line.
import { HopProject } from '../../src/index.js'
import type { Place } from './sandbox.js'

export { failure } from './tasks.js'

export function hopAt(place: Place) {
  return new HopProject({ cwd: place.root, env: place.env, watch: false })
}

/** Begins the attempt `name`, and writes these files in its workspace. */
export async function working(repo: Place, name: string, files = { [name]: `${name}\n` }) {
  const { attempt, workspace } = await hopAt(repo).begin({ prompt: `Make ${name}`, name })
  return { id: attempt.id, ws: repo.cd(workspace).write(files) }
}
