// Looks at one path: what is there, and the hash of its raw bytes.
import { createHash } from 'node:crypto'
import { constants, fstatSync, lstatSync, readlinkSync, readSync, type Stats } from 'node:fs'
import { blobHasher, blobId } from '../../git/objects/blob-id.js'
import { withOpen } from '../../system/durable.js'
import { errorCode, isAbsence, RaceError } from '../../system/errors.js'
import { ancestorsOf, onDisk, pathText, type TreePath } from '../../system/tree-path.js'
import { type Entry, isDotGit, type Kind } from './entry.js'

/** An entry, with the stat data that shows later whether it still holds. */
export interface Seen extends Entry {
  readonly ino: number
  readonly mtimeMs: number
  readonly ctimeMs: number
  /** It was so new when read that an edit could follow without changing its stat data. */
  readonly racy: boolean
}

type StatData = Pick<Seen, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>

export interface ReadOptions {
  /** The file system's time from before the look. Without it, the entry is racy. */
  clock?: number
  /** Gets the content in pieces, from offset 0 again if a writer forces another try. */
  sink?: (piece: Buffer, offset: number, size: number) => void
}

const PIECE = 4 * 2 ** 20
const TRIES = 4
// Non-blocking, in case a FIFO has taken the file's place.
const READ_ONLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
const MAY_BE_ABSENT = { throwIfNoEntry: false }

/** Undefined if the path is absent, or if a parent is not a real directory. */
export function lookAt(root: string, path: TreePath, options?: ReadOptions): Seen | undefined {
  if (!ancestorsOf(path).every((above) => statPath(root, above)?.isDirectory())) return undefined
  return readEntry(root, path, statPath(root, path), options)
}

/** A path's raw bytes, if they are still those of `oid`. */
export function readContent(root: string, path: TreePath, oid: string): Buffer | undefined {
  let whole: Buffer | undefined
  const sink = (piece: Buffer, offset: number, size: number): void => {
    if (offset === 0) whole = piece.length === size ? piece : Buffer.allocUnsafe(size)
    if (whole !== piece) piece.copy(whole!, offset)
  }
  // The id vouches for the bytes, wherever the path's parents lead.
  return readEntry(root, path, statPath(root, path), { sink })?.oid === oid ? whole : undefined
}

export function statPath(root: string, path: TreePath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), MAY_BE_ABSENT)
  } catch (error) {
    if (isAbsence(error)) return undefined
    throw error
  }
}

/** Whether `stats` prove, without reading, that the path is as it was seen. */
export function stillAsSeen(seen: Entry | Seen | undefined, stats: StatData): seen is Seen {
  return seen !== undefined && 'racy' in seen && !seen.racy && sameStat(seen, stats)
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
): Seen | undefined {
  for (let tries = 1; stats; tries++, stats = statPath(root, path)) {
    const kind = kindOf(path, stats)
    if (kind === 'directory' || kind === 'gitdir' || kind === 'special') {
      return seenAs(kind, '', stats, options.clock)
    }
    try {
      const read = kind === 'symlink' ? readLink : readFile
      const { oid, steady } = read(onDisk(root, path), stats, options)
      if (oid && steady) return seenAs(kind, oid, stats, options.clock)
      // A file that never rests, such as a log, is taken as it was read.
      if (oid && tries >= TRIES) return seenAs(kind, oid, stats)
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

export function seenAs(kind: Kind, oid: string, stats: Stats, clock = 0): Seen {
  const { ino, mtimeMs, ctimeMs } = stats
  const mode = kind === 'symlink' ? 0 : stats.mode & 0o7777
  const size = oid ? stats.size : kind === 'gitdir' ? identityOf(stats) : 0
  return { kind, mode, oid, size, ino, mtimeMs, ctimeMs, racy: ctimeMs >= clock }
}

/** What a rename keeps. The inode alone will not do: the next directory made is likely to reuse it. */
function identityOf({ ino, birthtimeMs }: Stats): number {
  return ino + Math.floor(1000 * birthtimeMs)
}

export function seenAsOversize(stats: Stats, clock: number): Seen {
  const stamp = createHash('sha1').update(`${stats.size} ${stats.mtimeMs} ${stats.ino}`)
  return seenAs('oversize', stamp.digest('hex'), stats, clock)
}

interface Reading {
  /** Undefined if the content was not of the size that `stats` gave. */
  oid?: string
  steady?: boolean
}

function readLink(file: string | Buffer, stats: Stats, { sink }: ReadOptions): Reading {
  const target = readlinkSync(file, 'buffer')
  sink?.(target, 0, target.length)
  return { oid: blobId(target), steady: lstatSync(file).ino === stats.ino }
}

function readFile(file: string | Buffer, stats: Stats, { sink }: ReadOptions): Reading {
  return withOpen(file, READ_ONLY, (fd) => {
    const { size } = stats
    const hasher = blobHasher(size)
    const buffer = Buffer.allocUnsafe(Math.min(size, PIECE))
    let offset = 0
    do {
      const wanted = Math.min(buffer.length, size - offset)
      if (wanted > 0 && readSync(fd, buffer, 0, wanted, offset) < wanted) return {}
      const piece = wanted === buffer.length ? buffer : buffer.subarray(0, wanted)
      hasher.update(piece)
      sink?.(piece, offset, size)
      offset += wanted
    } while (offset < size)
    return { oid: hasher.digest('hex'), steady: sameStat(stats, fstatSync(fd)) }
  })
}
