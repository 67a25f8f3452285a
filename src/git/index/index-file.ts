// Git's index, in memory. Entries stay in the file's own bytes until one is asked for, so
// that looking up a path, or comparing two indexes, costs next to nothing for each entry.
import type { Stats } from 'node:fs'
import { compareWithPath, type TreePath } from '../../system/tree-path.js'
import type { GitEntry } from '../objects/entry.js'
import { type ObjectFormat, SHA_1 } from '../repository/object-format.js'
import {
  buildIndex,
  checksumOf,
  ExtendedFlag,
  Field,
  Flag,
  flagsStart,
  nameEnd,
  nameStart,
  type PlainIndex,
} from './index-format.js'

export interface IndexEntry extends GitEntry {
  /** Ends in `/` for a directory of a sparse index. */
  path: TreePath
  stage: number
  assumeUnchanged: boolean
  skipWorktree: boolean
  intentToAdd: boolean
}

/** The most entries that are compared at once, as plain bytes. */
const MAX_STRIDE = 4096

export class IndexFile implements PlainIndex {
  readonly bytes: Buffer
  readonly offsets: Int32Array
  readonly format: ObjectFormat
  readonly version: number
  readonly count: number
  private knownChecksum: string | undefined
  private readonly compared = new WeakMap<IndexFile, TreePath[]>()

  constructor(
    { bytes, offsets, format, version }: PlainIndex,
    /** Git does not trust the stat data of a file that is as new as this. */
    readonly mtimeMs = 0,
    /** The index that this one replaced. Git often rewrites an index only to refresh stat data. */
    private readonly previous?: WeakRef<IndexFile>,
  ) {
    this.bytes = bytes
    this.offsets = offsets
    this.format = format
    this.version = version
    this.count = offsets.length - 1
  }

  /** The hash of these exact bytes. With `index.skipHash`, Git leaves it to us to compute. */
  get checksum(): string {
    const stored = this.bytes.toString('hex', this.bytes.length - this.format.idBytes)
    return (this.knownChecksum ??= /^0+$/.test(stored) ? checksumOf(this) : stored)
  }

  /** Whether the bytes are those that Git wrote, as far as it left a checksum. */
  isIntact(): boolean {
    return this.checksum === checksumOf(this)
  }

  pathAt(position: number): TreePath {
    const at = this.offsets[position]!
    return this.bytes.toString('latin1', nameStart(this, at), nameEnd(this, at)) as TreePath
  }

  entryAt(position: number): IndexEntry {
    const { bytes } = this
    const at = this.offsets[position]!
    const flagsAt = flagsStart(this.format, at)
    const flags = bytes.readUInt16BE(flagsAt)
    const extended = flags & Flag.extended ? bytes.readUInt16BE(flagsAt + 2) : 0
    return {
      path: this.pathAt(position),
      mode: bytes.readUInt32BE(at + Field.mode),
      oid: bytes.toString('hex', at + Field.oid, flagsAt),
      stage: (flags >> 12) & 3,
      assumeUnchanged: Boolean(flags & Flag.assumeUnchanged),
      skipWorktree: Boolean(extended & ExtendedFlag.skipWorktree),
      intentToAdd: Boolean(extended & ExtendedFlag.intentToAdd),
    }
  }

  /** The entry's stat data. Git keeps only 32 bits of each number. */
  statAt(position: number): Pick<Stats, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'> {
    const field = (at: number): number => this.bytes.readUInt32BE(this.offsets[position]! + at)
    const time = (at: number): number => field(at) * 1e3 + field(at + 4) / 1e6
    return {
      ino: field(Field.ino),
      size: field(Field.size),
      mtimeMs: time(Field.mtime),
      ctimeMs: time(Field.ctime),
    }
  }

  *entries(): Generator<IndexEntry> {
    for (let position = 0; position < this.count; position++) yield this.entryAt(position)
  }

  paths(): TreePath[] {
    return Array.from({ length: this.count }, (_, position) => this.pathAt(position))
  }

  /** The paths that end in `ending`. It searches the bytes, and makes no string of other paths. */
  pathsEndingIn(ending: string): TreePath[] {
    const { bytes, offsets } = this
    const found = new Set<TreePath>()
    let position = 0
    for (let at = 0; (at = bytes.indexOf(`${ending}\0`, at + 1)) > 0 && at < offsets.at(-1)!;) {
      while (offsets[position + 1]! <= at) position++
      found.add(this.pathAt(position))
    }
    return [...found].filter((path) => path.endsWith(ending))
  }

  /** The positions of a path's entries, one for each stage. If it has none, where they would go. */
  rangeOf(path: string): [start: number, end: number] {
    let [start, end] = [0, this.count]
    while (start < end) {
      const middle = (start + end) >>> 1
      if (this.compareAt(middle, path) < 0) start = middle + 1
      else end = middle
    }
    while (end < this.count && this.compareAt(end, path) === 0) end++
    return [start, end]
  }

  stagesOf(path: TreePath): IndexEntry[] {
    const [start, end] = this.rangeOf(path)
    return Array.from({ length: end - start }, (_, stage) => this.entryAt(start + stage))
  }

  /** The path's entry; its first stage if it is in conflict. */
  find(path: TreePath): IndexEntry | undefined {
    return this.stagesOf(path)[0]
  }

  holdsUnder(directory: TreePath): boolean {
    const [start] = this.rangeOf(`${directory}/`)
    return start < this.count && this.pathAt(start).startsWith(`${directory}/`)
  }

  holdsAtOrUnder(path: TreePath): boolean {
    return this.find(path) !== undefined || this.holdsUnder(path)
  }

  /** Whether a sparse checkout keeps this path off the disk. */
  skips(path: TreePath): boolean {
    const [start, end] = this.rangeOf(path)
    if (start < end) return this.entryAt(start).skipWorktree
    const previous = start > 0 ? this.pathAt(start - 1) : ''
    return previous.endsWith('/') && path.startsWith(previous)
  }

  /** The paths whose entries differ in anything but stat data, sorted. */
  pathsDifferingFrom(other: IndexFile): TreePath[] {
    if (this.checksum === other.checksum) return []
    if (!this.compared.has(other))
      this.compared.set(other, this.compareByPrevious(other) ?? this.compare(other))
    return this.compared.get(other)!
  }

  /** Whether the two hold the same at one path, stat data aside. */
  agreesAt(path: TreePath, other: IndexFile): boolean {
    const [[mine, myEnd], [theirs, theirEnd]] = [this.rangeOf(path), other.rangeOf(path)]
    if (myEnd - mine !== theirEnd - theirs) return false
    for (let stage = 0; stage < myEnd - mine; stage++) {
      if (!this.sameEntry(mine + stage, other, theirs + stage)) return false
    }
    return true
  }

  private compareAt(position: number, path: string): number {
    const at = this.offsets[position]!
    return compareWithPath(this.bytes, nameStart(this, at), nameEnd(this, at), path)
  }

  /** If the previous index was compared with `other`, only what has changed since is looked at. */
  private compareByPrevious(other: IndexFile): TreePath[] | undefined {
    const previous = this.previous?.deref()
    const known = previous?.compared.get(other)
    if (!previous || !known) return undefined
    const changed = new Set(this.pathsDifferingFrom(previous))
    return known
      .filter((path) => !changed.has(path))
      .concat([...changed].filter((path) => !this.agreesAt(path, other)))
      .sort()
  }

  private compare(other: IndexFile): TreePath[] {
    const paths = new Set<TreePath>()
    let [mine, theirs, stride] = [0, 0, 1]
    while (mine < this.count || theirs < other.count) {
      // The stride grows while the bytes are equal, and shrinks to close in on a difference.
      if (this.sameRun(mine, other, theirs, stride)) {
        mine += stride
        theirs += stride
        stride = Math.min(stride * 2, MAX_STRIDE)
      } else if (stride > 1) {
        stride = Math.ceil(stride / 8)
      } else {
        const a = mine < this.count ? this.pathAt(mine) : undefined
        const b = theirs < other.count ? other.pathAt(theirs) : undefined
        if (a === b) {
          if (!this.sameEntry(mine++, other, theirs++)) paths.add(a!)
        } else if (b === undefined || (a !== undefined && a < b)) {
          paths.add(this.pathAt(mine++))
        } else {
          paths.add(other.pathAt(theirs++))
        }
      }
    }
    return [...paths]
  }

  private sameRun(mine: number, other: IndexFile, theirs: number, count: number): boolean {
    if (mine + count > this.count || theirs + count > other.count) return false
    const { bytes, offsets } = other
    const [start, end] = [this.offsets[mine], this.offsets[mine + count]]
    return !this.bytes.compare(bytes, offsets[theirs], offsets[theirs + count], start, end)
  }

  private sameEntry(mine: number, other: IndexFile, theirs: number): boolean {
    const [a, b] = [this.offsets[mine]!, other.offsets[theirs]!]
    for (let at = Field.oid, end = nameStart(this, a) - a; at < end; at++) {
      if (this.bytes[a + at] !== other.bytes[b + at]) return false
    }
    return this.bytes.readUInt32BE(a + Field.mode) === other.bytes.readUInt32BE(b + Field.mode)
  }
}

export function emptyIndex(): IndexFile {
  return new IndexFile(buildIndex({ format: SHA_1, version: 2 }, 0, []))
}
