// Blobs that may be too many or too large to hold in memory.
import { isPartialClone, readConfig } from '../repository/config.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText } from '../repository/run.js'

/** The sizes of those of `oids` that the repository has. */
export async function objectSizes(
  repository: Repository,
  oids: string[],
): Promise<Map<string, number>> {
  if (oids.length === 0) return new Map()
  const args = ['cat-file', '--buffer', '--batch-check=%(objectname) %(objectsize)']
  const input = `${oids.join('\n')}\n`
  const listing = await gitText(repository, ['--no-replace-objects', ...args], { input })
  const found = listing.matchAll(/^(\w+) (\d+)$/gm)
  return new Map(Array.from(found, ([, oid, size]) => [oid!, Number(size)]))
}

/** Streams a blob's raw bytes into a file. Returns whether the repository has it. */
export async function copyBlobTo(
  repository: Repository,
  oid: string,
  outputFile: string,
): Promise<boolean> {
  const args = ['--no-replace-objects', '-c', 'core.bigFileThreshold=1m', 'cat-file', 'blob', oid]
  return (await git(repository, args, { outputFile, expect: [128] })).exitCode === 0
}

/** Stores a file's raw bytes as a blob. */
export async function writeBlobFrom(repository: Repository, file: string): Promise<void> {
  await git(repository, ['hash-object', '-w', '--no-filters', '--', file])
}

/** The objects of these trees, or of these commits' trees, that are absent. Fetches nothing. */
export async function missingBelow(
  repository: Repository,
  roots: readonly string[],
): Promise<Set<string>> {
  const args = ['rev-list', '--objects', '--no-walk', '--missing=print', '--quiet', '--stdin']
  const input = [...new Set(roots)].map((oid) => `${oid}\n`).join('')
  const listing = await gitText(repository, ['--no-replace-objects', ...args], { input })
  return new Set(listing.match(/(?<=^\?)\w+/gm))
}

/** The objects of a commit's tree that a partial clone has not fetched. Fetches nothing. */
export async function unfetchedIn(repository: Repository, commit: string): Promise<Set<string>> {
  return isPartialClone(await readConfig(repository))
    ? missingBelow(repository, [commit])
    : new Set()
}
