// Keeps Git's locks on refs from outliving a killed command of ours. Before a ref is locked, a
// "trace", a file named after the ref, is put in `.git/hop-refs` under a flock. The flock's next
// holder finds a dead process's traces, and removes each of Git's locks that it can prove ours.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { unlessAbsent } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import type { Location } from '../repository/discovery.js'
import { awaitLock, DraftLock } from '../repository/draft-lock.js'
import { makeGitFolder, writeGitFile } from '../repository/permissions.js'
import { readLooseRef, readPackedRef } from './read.js'
import { keepsRefsInFiles } from '../repository/ref-storage.js'

/** Replaces a locked file with `content`, which releases the file's lock. */
type CommitFile = (file: string, content: string | Buffer) => void

const FOLDER = 'hop-refs'
const KERNEL_LOCK = 'mutex'

/** Takes the locks ourselves, for files that the user's own Git commands lock too. */
export function withRefLocks<T>(
  location: Location,
  files: readonly string[],
  action: (commit: CommitFile) => T,
): Promise<T> {
  return exclusively(location, async () => {
    const lockOf = (file: string): DraftLock =>
      new DraftLock(file, traceOf(location, 'draft', file))
    for (const lock of files.map(lockOf)) {
      writeGitFile(location, lock.draft, '')
      await awaitLock(lock.path, () => {
        // `git pack-refs` removes the folders that it empties, also between these two lines.
        makeGitFolder(location, dirname(lock.file))
        return unlessAbsent(() => lock.take()) ?? false
      })
    }
    return action((file, content) => {
      writeFileSync(lockOf(file).draft, content, { flush: true })
      lockOf(file).commit()
    })
  })
}

/** For a `write` that locks a private ref by itself, as libgit2 and Git do. */
export function whileWritingPrivateRef(
  location: Location,
  name: string,
  write: () => Promise<unknown>,
): Promise<unknown> {
  const file = join(location.commonDir, name)
  return exclusively(location, async () => {
    if (keepsRefsInFiles(location)) {
      await awaitLock(`${file}.lock`)
      writeFileSync(traceOf(location, 'note', file), '')
    } else {
      // Reftable has one lock for all refs, so nothing could prove it ours.
      await awaitLock(`${location.commonDir}/reftable/tables.list.lock`)
    }
    return write()
  })
}

/** Removes the locks that a killed process of ours left. */
export async function clearOwnRefLocks(location: Location): Promise<void> {
  if (tracesIn(location).length > 0) await exclusively(location, async () => {})
}

function exclusively<T>(location: Location, action: () => Promise<T>): Promise<T> {
  const kernelLock = join(location.commonDir, FOLDER, KERNEL_LOCK)
  if (!existsSync(kernelLock)) writeGitFile(location, kernelLock, '')
  return withLock(kernelLock, async () => {
    clearTraces(location)
    return action().finally(() => clearTraces(location))
  })
}

function clearTraces(location: Location): void {
  for (const each of tracesIn(location)) {
    const [kind, ...parts] = each.split('~')
    const name = parts.join('/')
    const lock = new DraftLock(
      join(location.commonDir, name),
      join(location.commonDir, FOLDER, each),
    )
    if (kind === 'note' && isOwnPrivateLock(location, name)) rmSync(lock.path)
    lock.release()
  }
}

/**
 * Besides us, only `git gc` locks a private ref: to expire its reflog, or to remove a loose ref that
 * it has just packed. It writes nothing into the lock.
 */
function isOwnPrivateLock({ commonDir }: Location, name: string): boolean {
  const lock = statSync(join(commonDir, `${name}.lock`), { throwIfNoEntry: false })
  if (lock?.size !== 0) return lock !== undefined
  const loose = readLooseRef(commonDir, name)
  const isPacked = loose !== undefined && loose === readPackedRef(commonDir, name)
  return !isPacked && !existsSync(join(commonDir, 'logs', name))
}

/**
 * The file that says that we are locking `file`, such as `draft~refs~heads~main`: no ref's name can
 * hold a `~`. A draft is that of a DraftLock. A note is empty, and Git or libgit2 takes the lock.
 */
function traceOf({ commonDir }: Location, kind: 'draft' | 'note', file: string): string {
  return join(commonDir, FOLDER, [kind, ...relative(commonDir, file).split('/')].join('~'))
}

function tracesIn({ commonDir }: Location): string[] {
  const folder = join(commonDir, FOLDER)
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.includes('~')) : []
}
