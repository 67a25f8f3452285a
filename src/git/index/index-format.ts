// The bytes of Git's index (gitformat-index). Version 4 and the split index are turned into the
// plain form on reading, so that everything else knows one layout.
import { createHash } from 'node:crypto'
import { type ObjectFormat, SHA_1, SHA_256 } from '../repository/object-format.js'

const HEADER = 12
/** Where the fields of an entry start. Its flags follow the id, whose length varies. */
export const Field = { ctime: 0, mtime: 8, dev: 16, ino: 20, mode: 24, size: 36, oid: 40 } as const
export const Flag = { assumeUnchanged: 0x8000, extended: 0x4000, nameLength: 0x0fff } as const
export const ExtendedFlag = { skipWorktree: 0x4000, intentToAdd: 0x2000 } as const

/** The bytes of an index, and the hash that its ids and its checksum use. */
interface IndexBytes {
  bytes: Buffer
  format: ObjectFormat
}

export interface PlainIndex extends IndexBytes {
  /** The version of the file that this was read from. */
  version: number
  /** Where each entry starts, and last, where the entries end. */
  offsets: Int32Array
}

export function flagsStart({ idBytes }: ObjectFormat, entry: number): number {
  return entry + Field.oid + idBytes
}

export function nameStart({ bytes, format }: IndexBytes, entry: number): number {
  const flags = flagsStart(format, entry)
  return flags + (bytes[flags]! & (Flag.extended >> 8) ? 4 : 2)
}

export function nameEnd(index: IndexBytes, entry: number): number {
  const { bytes } = index
  const flags = flagsStart(index.format, entry)
  const length = ((bytes[flags]! << 8) | bytes[flags + 1]!) & Flag.nameLength
  const start = nameStart(index, entry)
  return length < Flag.nameLength ? start + length : endOfString(bytes, start)
}

/**
 * `readShared` gets a split index's shared file, by its id. An index does not say which hash it uses,
 * but with the wrong length of id its names, entries and extensions do not end where they must.
 */
export function decodeIndex(bytes: Buffer, readShared?: (id: string) => Buffer): PlainIndex {
  let index: PlainIndex
  try {
    index = decodeAs({ bytes, format: SHA_1 })
  } catch {
    index = decodeAs({ bytes, format: SHA_256 })
  }
  const link = extensionsOf(index).get('link')?.subarray(8)
  if (!link || !readShared) return index
  const sharedId = link.toString('hex', 0, index.format.idBytes)
  return /^0+$/.test(sharedId) ? index : joinSplit(index, decodeIndex(readShared(sharedId)), link)
}

function decodeAs(file: IndexBytes): PlainIndex {
  const { bytes, format } = file
  const version = bytes.length >= HEADER + SHA_1.idBytes ? bytes.readUInt32BE(4) : 0
  if (bytes.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) {
    throw new Error('it is not an index of version 2, 3 or 4')
  }
  const count = bytes.readUInt32BE(8)
  if (count * flagsStart(format, 0) > bytes.length) throw new Error('it is cut short')
  const index = locateEntries(version === 4 ? expandNames(file) : file, version)
  if (count > 0 && nameEnd(index, HEADER) !== endOfString(index.bytes, nameStart(index, HEADER))) {
    throw new Error('its first entry is malformed')
  }
  extensionsOf(index)
  return index
}

/** Each extension with its header, by signature. */
export function extensionsOf({ bytes, offsets, format }: PlainIndex): Map<string, Buffer> {
  const extensions = new Map<string, Buffer>()
  let at = offsets.at(-1)!
  while (at < bytes.length - format.idBytes) {
    const end = at + 8 + bytes.readUInt32BE(at + 4)
    extensions.set(bytes.toString('latin1', at, at + 4), bytes.subarray(at, end))
    at = end
  }
  if (at !== bytes.length - format.idBytes) throw new Error('it is cut short')
  return extensions
}

/** An index like `model`, made of `parts`: runs of entries, then extensions. */
export function buildIndex(
  model: Pick<PlainIndex, 'format' | 'version'>,
  count: number,
  parts: Buffer[],
): PlainIndex {
  return locateEntries(encodeIndex(model.format, count, parts), model.version)
}

/** The file for an index, in the version that Git would keep: 4 stays, and 3 is only for flags. */
export function encodeFile(index: PlainIndex): Buffer {
  const { bytes, offsets, format } = index
  const starts = offsets.subarray(0, -1)
  const extensions = bytes.subarray(offsets.at(-1), -format.idBytes)
  if (index.version === 4) {
    return encodeIndex(format, starts.length, [...compressNames(index), extensions], 4).bytes
  }
  if (starts.some((at) => bytes[flagsStart(format, at)]! & (Flag.extended >> 8))) return bytes
  return encodeIndex(format, starts.length, [bytes.subarray(HEADER, -format.idBytes)], 2).bytes
}

export function checksumOf({ bytes, format }: IndexBytes): string {
  return createHash(format.name).update(bytes.subarray(0, -format.idBytes)).digest('hex')
}

/** The default version is 3, since that can hold entries with any flags. */
function encodeIndex(
  format: ObjectFormat,
  count: number,
  parts: Buffer[],
  version = 3,
): IndexBytes {
  const bytes = Buffer.concat([
    Buffer.alloc(HEADER, 'DIRC'),
    ...parts,
    Buffer.alloc(format.idBytes),
  ])
  bytes.writeUInt32BE(version, 4)
  bytes.writeUInt32BE(count, 8)
  bytes.write(checksumOf({ bytes, format }), bytes.length - format.idBytes, 'hex')
  return { bytes, format }
}

function locateEntries(index: IndexBytes, version: number): PlainIndex {
  const { bytes, format } = index
  const count = bytes.readUInt32BE(8)
  const offsets = new Int32Array(count + 1)
  let at = HEADER
  for (let position = 0; position < count; position++) {
    offsets[position] = at
    at += (nameEnd(index, at) - at + 8) & ~7
    if (at > bytes.length - format.idBytes) throw new Error('it is cut short')
  }
  offsets[count] = at
  return { bytes, format, offsets, version }
}

/** Version 4 stores each name as an edit of the one before. */
function expandNames(file: IndexBytes): IndexBytes {
  const { bytes, format } = file
  const count = bytes.readUInt32BE(8)
  const parts: Buffer[] = []
  let name = ''
  let at = HEADER
  while (parts.length < count) {
    const fixed = bytes.subarray(at, (at = nameStart(file, at)))
    let dropped = bytes.readUInt8(at) & 0x7f
    while (bytes[at++]! & 0x80) dropped = ((dropped + 1) << 7) | (bytes.readUInt8(at) & 0x7f)
    if (dropped > name.length) throw new Error('a name is malformed')
    const end = endOfString(bytes, at)
    name = name.slice(0, name.length - dropped) + bytes.toString('latin1', at, end)
    parts.push(encodeEntry(format, { fixed, name }))
    at = end + 1
  }
  return encodeIndex(format, count, [...parts, bytes.subarray(at, -format.idBytes)])
}

/** The inverse of `expandNames`: how many bytes to drop from the name before, then what to add. */
function compressNames(index: PlainIndex): Buffer[] {
  let previous = ''
  return entriesOf(index).flatMap(({ fixed, name }) => {
    let kept = 0
    while (kept < previous.length && previous[kept] === name[kept]) kept++
    let dropped = previous.length - kept
    const varint = [dropped & 0x7f]
    while ((dropped >>= 7) > 0) varint.unshift(0x80 | (--dropped & 0x7f))
    previous = name
    return [fixed, Buffer.from(varint), Buffer.from(`${name.slice(kept)}\0`, 'latin1')]
  })
}

function joinSplit(top: PlainIndex, shared: PlainIndex, link: Buffer): PlainIndex {
  const { format } = top
  const [base, own] = [entriesOf(shared), entriesOf(top)]
  const deleted = readBitmap(link.subarray(format.idBytes), base.length)
  const replaced = readBitmap(link.subarray(format.idBytes + deleted.length), base.length)
  let next = 0
  const kept = base
    .map(({ fixed, name }, at) => ({
      name,
      fixed: replaced.bits.has(at) ? own[next++]!.fixed : fixed,
    }))
    .filter((_, at) => !deleted.bits.has(at))
  const stage = ({ fixed }: RawEntry): number => fixed[flagsStart(format, 0)]! & 0x30
  const all = [...kept, ...own.slice(next)].sort((a, b) =>
    a.name === b.name ? stage(a) - stage(b) : a.name < b.name ? -1 : 1,
  )
  const parts = all.map((entry) => encodeEntry(format, entry))
  const resolveUndo = extensionsOf(top).get('REUC')
  return buildIndex(top, all.length, resolveUndo ? [...parts, resolveUndo] : parts)
}

interface RawEntry {
  /** All that comes before the name. */
  fixed: Buffer
  name: string
}

function entriesOf(index: PlainIndex): RawEntry[] {
  return Array.from(index.offsets.subarray(0, -1), (at) => ({
    fixed: index.bytes.subarray(at, nameStart(index, at)),
    name: index.bytes.toString('latin1', nameStart(index, at), nameEnd(index, at)),
  }))
}

/** An EWAH bitmap: marker words, each giving a run of equal words and a count of literal ones. */
function readBitmap(bytes: Buffer, limit: number): { bits: Set<number>; length: number } {
  const bits = new Set<number>()
  if (bytes.length === 0) return { bits, length: 0 }
  const end = 8 + 8 * bytes.readUInt32BE(4)
  for (let at = 8, position = 0; at < end;) {
    const marker = bytes.readBigUInt64BE(at)
    const runEnd = position + 64 * Number((marker >> 1n) & 0xffffffffn)
    if (marker & 1n) while (position < Math.min(runEnd, limit)) bits.add(position++)
    position = runEnd
    at += 8
    for (let literals = marker >> 33n; literals > 0; literals--, at += 8) {
      const word = bytes.readBigUInt64BE(at)
      for (let bit = 0n; bit < 64n; bit++, position++) if ((word >> bit) & 1n) bits.add(position)
    }
  }
  return { bits, length: end + 4 }
}

function encodeEntry(format: ObjectFormat, { fixed, name }: RawEntry): Buffer {
  const entry = Buffer.allocUnsafe((fixed.length + name.length + 8) & ~7).fill(0)
  fixed.copy(entry)
  entry.write(name, fixed.length, 'latin1')
  const flags = entry.readUInt16BE(flagsStart(format, 0)) & ~Flag.nameLength
  entry.writeUInt16BE(flags | Math.min(name.length, Flag.nameLength), flagsStart(format, 0))
  return entry
}

function endOfString(bytes: Buffer, start: number): number {
  const end = bytes.indexOf(0, start)
  if (end < 0) throw new Error('it is cut short')
  return end
}
