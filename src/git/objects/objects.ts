import { existsSync } from 'node:fs'
import { syncFileSystem, syncTogether } from '../../system/durable.js'
import { CommandError } from '../../system/errors.js'
import type { Adapter } from '../backend/adapter.js'
import { adapterFor } from '../backend/backend.js'
import type { Location } from '../repository/discovery.js'
import { matchesId } from '../repository/object-format.js'
import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'

const MAX_SINGLE_SYNCS = 200

/** Reads and writes blobs and commits. For trees, see trees.ts. */
export function openObjects(repository: Repository): Promise<Pick<Adapter, 'read' | 'write'>> {
  return adapterFor(repository)
}

/** An object that must exist. In a partial clone, one that is not here yet is fetched. */
export async function readObject(
  repository: Repository,
  type: 'blob' | 'commit' | 'tree',
  oid: string,
): Promise<Buffer> {
  const bytes = await (await openObjects(repository)).read(oid)
  if (bytes) return bytes
  const { stdout } = await git(repository, ['--no-replace-objects', 'cat-file', type, oid], {
    starts: 'filters',
  })
  if (matchesId(oid, type, stdout)) return stdout
  throw new CommandError('git_failed', `the object '${oid}' does not match its id`, {
    next: "run 'git fsck', and get what it names from another clone",
  })
}

/** Asks the disk, and not the adapter, which may remember what it once read. */
export async function hasObject(repository: Repository, oid: string): Promise<boolean> {
  if (existsSync(`${repository.commonDir}/objects/${oid.slice(0, 2)}/${oid.slice(2)}`)) return true
  return (await git(repository, ['cat-file', '-e', oid], { expect: [1, 128] })).exitCode === 0
}

/** Makes those of these objects that are loose survive a power cut, whoever wrote them. */
export async function syncObjects({ commonDir }: Location, oids: readonly string[]): Promise<void> {
  const objects = `${commonDir}/objects`
  if (oids.length > MAX_SINGLE_SYNCS) return syncFileSystem(objects)
  const paths = oids.flatMap((oid) => {
    const folder = `${objects}/${oid.slice(0, 2)}`
    return [`${folder}/${oid.slice(2)}`, folder]
  })
  await syncTogether([...new Set(paths), objects])
}
