import { existsSync } from 'node:fs'
import { syncFileSystem, syncTogether } from '../../system/durable.js'
import { CommandError } from '../../system/errors.js'
import { objectId } from './blob-id.js'
import type { Location } from '../repository/discovery.js'
import {
  type Callback,
  native,
  type NativeRepository,
  nodegit,
  type NativeOid,
  openLibrary,
  readNative,
} from './nodegit.js'

import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'

const TYPES = { commit: 1, tree: 2, blob: 3 } as const

const MOST_SINGLE_SYNCS = 200

interface Binding {
  Blob: {
    createFromBuffer(
      repository: NativeRepository,
      bytes: Buffer,
      size: number,
      done: Callback<NativeOid>,
    ): void
  }
}

export interface ObjectDatabase {
  /** Undefined if the object is damaged, or is not here, as in a partial clone. */
  read(oid: string): Promise<Buffer | undefined>
  /** A commit must be UTF-8, since the binding takes it as text. For trees, see trees.ts. */
  write(type: 'blob' | 'commit', bytes: Buffer): Promise<string>
}

export async function openObjects(location: Location): Promise<ObjectDatabase> {
  const { repository, odb } = await openLibrary(location)
  return {
    read: (oid) => readNative(odb, oid),
    write: async (type, bytes) => {
      const oid = await native<NativeOid>((done) =>
        type === 'blob'
          ? nodegit<Binding>().Blob.createFromBuffer(repository, bytes, bytes.length, done)
          : odb.write(bytes.toString(), bytes.length, TYPES[type], done),
      )
      return oid.tostrS()
    },
  }
}

/** An object that must exist. Git is asked for one that libgit2 lacks: it can fetch on demand. */
export async function readObject(
  repository: Repository,
  type: keyof typeof TYPES,
  oid: string,
): Promise<Buffer> {
  const bytes = await (await openObjects(repository)).read(oid)
  if (bytes) return bytes
  const { stdout } = await git(repository, ['--no-replace-objects', 'cat-file', type, oid], {
    starts: 'filters',
  })
  if (objectId(type, stdout) === oid) return stdout
  throw new CommandError('git_failed', `the object '${oid}' does not match its id`, {
    next: "run 'git fsck', and get what it names from another clone",
  })
}

/** Asks the disk, and not libgit2, which remembers what it once read. */
export async function hasObject(repository: Repository, oid: string): Promise<boolean> {
  if (existsSync(`${repository.commonDir}/objects/${oid.slice(0, 2)}/${oid.slice(2)}`)) return true
  return (await git(repository, ['cat-file', '-e', oid], { expect: [1, 128] })).exitCode === 0
}

/** Makes those of these objects that are loose survive a power cut, whoever wrote them. */
export async function syncObjects({ commonDir }: Location, oids: readonly string[]): Promise<void> {
  const objects = `${commonDir}/objects`
  if (oids.length > MOST_SINGLE_SYNCS) return syncFileSystem(objects)
  const paths = oids.flatMap((oid) => {
    const folder = `${objects}/${oid.slice(0, 2)}`
    return [`${folder}/${oid.slice(2)}`, folder]
  })
  await syncTogether([...new Set(paths), objects])
}
