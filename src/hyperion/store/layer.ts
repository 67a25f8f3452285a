// An immutable, sorted list of paths and their entries, which is searched without being decoded.
import { formatOfId, SHA_1, SHA_256 } from '../../git/repository/object-format.js'
import { compareWithPath, type TreePath } from '../../system/tree-path.js'
import { type Entry, KINDS } from '../../worktree/files/entry.js'

/** Null says that the path is absent, whatever the layers below hold. */
export type Entries = Map<TreePath, Entry | null>

const ABSENT = 0xff
/** Added to the kind of a record whose id is a SHA-256. All others have room for a SHA-1. */
const LONG_ID = 0x40
/** Where each field starts in a record. The path follows the id. */
const At = { kind: 0, mode: 1, size: 3, oid: 11 } as const

export class Layer {
  readonly count: number
  private readonly view: DataView

  /** `bytes` holds a count, the offset of each record and of their end, then the records. */
  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    this.count = this.view.getUint32(0)
  }

  static of(entries: Entries): Layer {
    const paths = [...entries.keys()].sort()
    let at = 4 * (paths.length + 2)
    const lengthOf = (path: TreePath): number =>
      At.oid + formatOfId(entries.get(path)?.oid ?? '').idBytes + path.length
    const bytes = Buffer.alloc(paths.reduce((sum, path) => sum + lengthOf(path), at))
    bytes.writeUInt32BE(paths.length)
    for (const [position, path] of paths.entries()) {
      const entry = entries.get(path)
      const format = formatOfId(entry?.oid ?? '')
      bytes.writeUInt32BE(at, 4 * (position + 1))
      bytes[at] = entry ? KINDS.indexOf(entry.kind) + (format === SHA_256 ? LONG_ID : 0) : ABSENT
      if (entry) {
        bytes.writeUInt16BE(entry.mode, at + At.mode)
        bytes.writeDoubleBE(entry.size, at + At.size)
        bytes.write(entry.oid, at + At.oid, 'hex')
      }
      at += At.oid + format.idBytes
      at += bytes.write(path, at, 'latin1')
    }
    bytes.writeUInt32BE(at, 4 * (paths.length + 1))
    return new Layer(bytes)
  }

  /** Undefined if this layer says nothing of the path. */
  get(path: TreePath): Entry | null | undefined {
    for (let low = 0, high = this.count; low < high;) {
      const middle = (low + high) >>> 1
      const order = this.compareAt(middle, path)
      if (order === 0) return this.entryAt(middle)
      if (order < 0) low = middle + 1
      else high = middle
    }
    return undefined
  }

  paths(): TreePath[] {
    return Array.from({ length: this.count }, (_, position) => this.pathAt(position))
  }

  /** Lays this layer's entries over `entries`. */
  addTo(entries: Entries): Entries {
    for (let at = 0; at < this.count; at++) entries.set(this.pathAt(at), this.entryAt(at))
    return entries
  }

  private start(position: number): number {
    return this.view.getUint32(4 * (position + 1))
  }

  private pathStart(position: number): number {
    const at = this.start(position)
    const hasLongId = this.bytes[at] !== ABSENT && this.bytes[at]! >= LONG_ID
    return at + At.oid + (hasLongId ? SHA_256 : SHA_1).idBytes
  }

  private compareAt(position: number, path: TreePath): number {
    return compareWithPath(this.bytes, this.pathStart(position), this.start(position + 1), path)
  }

  private pathAt(position: number): TreePath {
    const start = this.pathStart(position)
    return this.bytes.toString('latin1', start, this.start(position + 1)) as TreePath
  }

  private entryAt(position: number): Entry | null {
    const { bytes } = this
    const at = this.start(position)
    const kind = KINDS[bytes[at]! & ~LONG_ID]
    if (!kind) return null
    const hasId = kind !== 'directory' && kind !== 'gitdir'
    return {
      kind,
      mode: bytes.readUInt16BE(at + At.mode),
      oid: hasId ? bytes.toString('hex', at + At.oid, this.pathStart(position)) : '',
      size: bytes.readDoubleBE(at + At.size),
    }
  }
}
