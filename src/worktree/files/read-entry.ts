// Reads one path on disk: its kind, its stat data and the hash of its raw bytes.
import { createHash } from 'node:crypto'
import { constants, fstatSync, lstatSync, readlinkSync, readSync, type Stats } from 'node:fs'
import {
  blobHasher,
  blobId,
  formatOfId,
  type ObjectFormat,
} from '../../git/repository/object-format.js'
import { withOpen } from '../../system/durable.js'
import { errorCode, isAbsence, RaceError } from '../../system/errors.js'
import {
  ancestorsOf,
  onDisk,
  parentOf,
  pathText,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { type Entry, isDotGit, type Kind } from './entry.js'
import { type ReadProblem, readProblemOf, unlessUnreadable } from './unreadable.js'

/** An entry, with the stat data that shows later whether the file has changed. */
export interface StatEntry extends Entry {
  readonly ino: number
  readonly mtimeMs: number
  readonly ctimeMs: number
  /** As in Git: the file was so new when read that an edit could leave its stat data the same. */
  readonly racy: boolean
  /** Set if the file was overwritten while it was read, so that `oid` may name a mix of versions. */
  readonly isTorn?: boolean
  /** Why the path is of the kind `unreadable`. */
  readonly problem?: ReadProblem
}

type StatData = Pick<StatEntry, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>

export interface ReadOptions {
  /** The repository's object format, for the entry's id. SHA-1 by default. */
  format?: ObjectFormat
  /** The file system's time from before the read. Without it, the entry is racy. */
  clock?: number
  /** Gets the content in chunks, from offset 0 again if a writer forces another try. */
  sink?: (chunk: Buffer, offset: number, size: number) => void
}

const CHUNK_BYTES = 4 * 2 ** 20
const TRIES = 4
// Non-blocking, in case a FIFO has taken the file's place.
const READ_ONLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
const MAY_BE_ABSENT = { throwIfNoEntry: false }

/** Reads a path. Undefined if it is absent, or if a parent is a symlink or no directory. */
export function readPath(
  root: string,
  path: TreePath,
  options?: ReadOptions,
): StatEntry | undefined {
  if (!ancestorsOf(path).every((above) => statPath(root, above)?.isDirectory())) return undefined
  return readEntry(root, path, statPath(root, path), options)
}

/** A path's raw bytes, if they are still those of `oid`. */
export function readContent(root: string, path: TreePath, oid: string): Buffer | undefined {
  let whole: Buffer | undefined
  const sink = (chunk: Buffer, offset: number, size: number): void => {
    if (offset === 0) whole = chunk.length === size ? chunk : Buffer.allocUnsafe(size)
    if (whole !== chunk) chunk.copy(whole!, offset)
  }
  // The parents need no check for symlinks here, since the id proves the bytes.
  const seen = readEntry(root, path, statPath(root, path), { sink, format: formatOfId(oid) })
  return seen?.oid === oid ? whole : undefined
}

export function statPath(root: string, path: TreePath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), MAY_BE_ABSENT)
  } catch (error) {
    if (isAbsence(error)) return undefined
    throw error
  }
}

/** Whether `stats` prove, without reading, that a path still matches `entry`. */
export function matchesStat(
  entry: Entry | StatEntry | undefined,
  stats: StatData,
): entry is StatEntry {
  return entry !== undefined && 'racy' in entry && !entry.racy && sameStat(entry, stats)
}

function sameStat(a: StatData, b: StatData): boolean {
  return a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.ino === b.ino && a.size === b.size
}

/** Reads the path that `stats` describe. The caller has checked its parents. */
export function readEntry(
  root: string,
  path: TreePath,
  stats: Stats | undefined,
  options: ReadOptions = {},
): StatEntry | undefined {
  for (let tries = 1; stats; tries++, stats = statPath(root, path)) {
    const kind = kindOf(path, stats)
    if (kind === 'directory' || kind === 'gitdir' || kind === 'special') {
      return withStat(kind, '', stats, options.clock)
    }
    try {
      const read = kind === 'symlink' ? readLink : readFile
      const { oid, isStable } = read(onDisk(root, path), stats, options)
      if (oid && isStable) return withStat(kind, oid, stats, options.clock)
      // A file that is always being written, such as a log, is taken as it was read, and is racy.
      if (oid && tries >= TRIES) {
        const isTorn = read(onDisk(root, path), stats, { format: options.format }).oid !== oid
        return { ...withStat(kind, oid, stats), isTorn }
      }
    } catch (error) {
      const replaced = isAbsence(error) || ['ELOOP', 'EINVAL', 'EISDIR'].includes(errorCode(error)!)
      if (!replaced) throw error
    }
    if (tries >= 4 * TRIES) {
      throw new RaceError('file_busy', `'${pathText(path)}' keeps changing while it is read`, {
        next: 'stop what is writing it, or ignore it, then run the command again',
      })
    }
  }
  return undefined
}

export function kindOf(path: TreePath, stats: Stats): Kind {
  const isGit = isDotGit(path)
  if (stats.isFile()) return isGit ? 'gitfile' : 'file'
  if (stats.isDirectory()) return isGit ? 'gitdir' : 'directory'
  if (stats.isSymbolicLink()) return isGit ? 'gitdir' : 'symlink'
  return 'special'
}

export function withStat(kind: Kind, oid: string, stats: Stats, clock = 0): StatEntry {
  const { ino, mtimeMs, ctimeMs } = stats
  const mode = kind === 'symlink' ? 0 : stats.mode & 0o7777
  const size = oid ? stats.size : kind === 'gitdir' ? directoryIdentity(stats) : 0
  return { kind, mode, oid, size, ino, mtimeMs, ctimeMs, racy: ctimeMs >= clock }
}

/** A number that a renamed directory keeps. A new directory is likely to reuse a bare inode. */
function directoryIdentity({ ino, birthtimeMs }: Stats): number {
  return ino + Math.floor(1000 * birthtimeMs)
}

export function oversizeEntry(stats: Stats, clock: number): StatEntry {
  return withStat('oversize', stampOf(stats), stats, clock)
}

/** What `read` gives, or if the path cannot be read, an entry that says so. */
export function orUnreadable(
  root: string,
  path: TreePath,
  read: () => StatEntry | undefined,
): StatEntry | undefined {
  try {
    return read()
  } catch (error) {
    return unreadableEntry(
      unlessUnreadable(() => statPath(root, path)),
      readProblemOf(error),
    )
  }
}

/** It is always racy, since access can be granted with no change to the path itself. */
export function unreadableEntry(stats: Stats | undefined, problem: ReadProblem): StatEntry {
  const { ino = 0, mode = 0 } = stats ?? {}
  const stat = { ino, size: 0, mtimeMs: 0, ctimeMs: 0 }
  // A directory's time says nothing of the files in it.
  const oid = stampOf(stats?.isFile() ? stats : stat)
  return { kind: 'unreadable', mode: mode & 0o7777, oid, ...stat, racy: true, problem }
}

function stampOf({ size, mtimeMs, ino }: StatData): string {
  return createHash('sha1').update(`${size} ${mtimeMs} ${ino}`).digest('hex')
}

interface HashResult {
  /** Undefined if the content was not of the size that `stats` gave. */
  oid?: string
  isStable?: boolean
}

function readLink(file: string | Buffer, stats: Stats, { sink, format }: ReadOptions): HashResult {
  const target = readlinkSync(file, 'buffer')
  sink?.(target, 0, target.length)
  return { oid: blobId(target, format), isStable: lstatSync(file).ino === stats.ino }
}

function readFile(file: string | Buffer, stats: Stats, { sink, format }: ReadOptions): HashResult {
  return withOpen(file, READ_ONLY, (fd) => {
    const { size } = stats
    const hasher = blobHasher(size, format)
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES))
    let offset = 0
    do {
      const wanted = Math.min(buffer.length, size - offset)
      if (wanted > 0 && readSync(fd, buffer, 0, wanted, offset) < wanted) return {}
      const chunk = wanted === buffer.length ? buffer : buffer.subarray(0, wanted)
      hasher.update(chunk)
      sink?.(chunk, offset, size)
      offset += wanted
    } while (offset < size)
    return { oid: hasher.digest('hex'), isStable: sameStat(stats, fstatSync(fd)) }
  })
}

/** Gives a path's stat data if it is a directory that is reached through no symlink. */
export type Directories = (path: TreePath) => Stats | undefined

/** The function that it returns remembers its answers, so make another after changing directories. */
export function realDirectories(root: string): Directories {
  const known = new Map<TreePath, Stats | undefined>()
  const directoryAt: Directories = (path) => {
    if (!known.has(path)) {
      const stats = path === ROOT || directoryAt(parentOf(path)) ? statPath(root, path) : undefined
      known.set(path, stats?.isDirectory() ? stats : undefined)
    }
    return known.get(path)
  }
  return directoryAt
}
