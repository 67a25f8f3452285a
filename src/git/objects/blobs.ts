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
  const listing = await gitText(
    repository,
    ['cat-file', '--buffer', '--batch-check=%(objectname) %(objectsize)'],
    {
      input: `${oids.join('\n')}\n`,
      env: { GIT_NO_REPLACE_OBJECTS: '1' },
    },
  )
  const found = listing.split('\n').filter((line) => !line.endsWith(' missing'))
  return new Map(found.map((line) => line.split(' ')).map(([oid, size]) => [oid!, Number(size)]))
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

/** The objects of a commit's tree that a partial clone has not fetched. Fetches nothing. */
export async function unfetchedIn(repository: Repository, commit: string): Promise<Set<string>> {
  if (!isPartialClone(await readConfig(repository))) return new Set()
  const args = [
    'rev-list',
    '--objects',
    '--no-object-names',
    '--no-walk',
    '--missing=print',
    commit,
  ]
  const { stdout } = await git(repository, ['--no-replace-objects', ...args])
  return new Set(stdout.toString().match(/(?<=^\?)\w+/gm))
}
