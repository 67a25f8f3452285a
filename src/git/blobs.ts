// Blobs that may be too many or too large to hold in memory.
import type { Repository } from './repository.js'
import { git, gitText } from './run.js'

/** The sizes of those of `oids` that the repository has. */
export async function objectSizes(
  repository: Repository,
  oids: string[],
): Promise<Map<string, number>> {
  if (oids.length === 0) return new Map()
  const listing = await gitText(
    repository,
    ['cat-file', '--buffer', '--batch-check=%(objectname) %(objectsize)'],
    {
      input: `${oids.join('\n')}\n`,
      env: { GIT_NO_REPLACE_OBJECTS: '1' },
    },
  )
  const found = listing.split('\n').filter((line) => !line.endsWith(' missing'))
  return new Map(found.map((line) => [line.slice(0, 40), Number(line.slice(41))]))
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
