// Looks for credentials in commits that would be pushed. Each is looked at by itself, since a push
// also publishes what a later commit removed, and each only once.
import { readCommit } from '../../git/objects/commits.js'
import { treeChanges } from '../../git/objects/trees.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { findSecrets } from '../../system/secrets.js'
import { pathText } from '../../system/tree-path.js'
import { pathsGainingSecrets } from '../landing/gained-secrets.js'
import type { Project } from '../project.js'

/** Scans the commits that have not been scanned. Returns whether any of them adds a credential. */
export async function scanCommits(project: Project, commits: readonly string[]): Promise<boolean> {
  const scanned = new Map<string, string[]>()
  for (const commit of commits) {
    if (!project.secretScans.findingsIn(commit))
      scanned.set(commit, await scan(project.repository, commit))
  }
  if (scanned.size > 0) project.secretScans.add(scanned)
  return [...scanned.values()].some((places) => places.length > 0)
}

async function scan(repository: Repository, commit: string): Promise<string[]> {
  const { tree, parents, message } = await readCommit(repository, commit)
  const bases = await Promise.all(
    parents.map(async (id) => (await readCommit(repository, id)).tree),
  )
  const [changes = [], ...others] = await Promise.all(
    (bases.length > 0 ? bases : [formatOfId(commit).emptyTree]).map((base) =>
      treeChanges(repository, base, tree),
    ),
  )
  // A merge adds only what none of its parents has.
  const differing = others.map((other) => new Set(other.map(({ path }) => path)))
  const own = changes.filter(({ path }) => differing.every((paths) => paths.has(path)))
  let paths = await pathsGainingSecrets(repository, own)
  for (const other of others) {
    const suspects = other.filter(({ path }) => paths.includes(pathText(path)))
    paths = await pathsGainingSecrets(repository, suspects)
  }
  const short = commit.slice(0, 12)
  const inMessage = (await findSecrets(message)).length > 0 ? [short] : []
  return [...inMessage, ...paths.map((path) => `${short}:${path}`)]
}
