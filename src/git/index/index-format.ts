// The bytes of Git's index (gitformat-index). Version 4 and the split index are turned into the
// plain form on reading, so that everything else knows one layout.
import { createHash } from 'node:crypto'

export const HEADER = 12
export const CHECKSUM = 20
export const Field = {
  ctime: 0,
  mtime: 8,
  ino: 20,
  mode: 24,
  size: 36,
  oid: 40,
  flags: 60,
  extendedFlags: 62,
} as const
export const Flag = { assumeUnchanged: 0x8000, extended: 0x4000, nameLength: 0x0fff } as const
export const ExtendedFlag = { skipWorktree: 0x4000, intentToAdd: 0x2000 } as const

export interface PlainIndex {
  bytes: Buffer
  /** Where each entry starts, and last, where the entries end. */
  offsets: Int32Array
}

export function nameStart(bytes: Buffer, entry: number): number {
  return entry + (bytes[entry + Field.flags]! & (Flag.extended >> 8) ? 64 : 62)
}

export function nameEnd(bytes: Buffer, entry: number): number {
  const length =
    ((bytes[entry + Field.flags]! << 8) | bytes[entry + Field.flags + 1]!) & Flag.nameLength
  const start = nameStart(bytes, entry)
  return length < Flag.nameLength ? start + length : endOfString(bytes, start)
}

/** `readShared` gets a split index's shared file, by its id. */
export function decodeIndex(bytes: Buffer, readShared?: (id: string) => Buffer): PlainIndex {
  const version = bytes.length >= HEADER + CHECKSUM ? bytes.readUInt32BE(4) : 0
  if (bytes.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) {
    throw new Error('it is not an index of version 2, 3 or 4')
  }
  if (bytes.readUInt32BE(8) * 62 > bytes.length) throw new Error('it is cut short')
  const index = locateEntries(version === 4 ? expandNames(bytes) : bytes)
  const link = extensionsOf(index).get('link')?.subarray(8)
  if (!link || !readShared) return index
  const sharedId = link.toString('hex', 0, CHECKSUM)
  return /^0+$/.test(sharedId) ? index : joinSplit(index, decodeIndex(readShared(sharedId)), link)
}

/** Each extension with its header, by signature. */
export function extensionsOf({ bytes, offsets }: PlainIndex): Map<string, Buffer> {
  const extensions = new Map<string, Buffer>()
  let at = offsets.at(-1)!
  while (at < bytes.length - CHECKSUM) {
    const end = at + 8 + bytes.readUInt32BE(at + 4)
    extensions.set(bytes.toString('latin1', at, at + 4), bytes.subarray(at, end))
    at = end
  }
  if (at !== bytes.length - CHECKSUM) throw new Error('it is cut short')
  return extensions
}

/** `parts` are runs of entries, then extensions. Git reads version 3 whatever flags it holds. */
export function encodeIndex(count: number, parts: Buffer[]): Buffer {
  const bytes = Buffer.concat([
    Buffer.from('DIRC\0\0\0\x03\0\0\0\0'),
    ...parts,
    Buffer.alloc(CHECKSUM),
  ])
  bytes.writeUInt32BE(count, 8)
  bytes.write(checksumOf(bytes), bytes.length - CHECKSUM, 'hex')
  return bytes
}

export function checksumOf(bytes: Buffer): string {
  return createHash('sha1').update(bytes.subarray(0, -CHECKSUM)).digest('hex')
}

function locateEntries(bytes: Buffer): PlainIndex {
  const count = bytes.readUInt32BE(8)
  const offsets = new Int32Array(count + 1)
  let at = HEADER
  for (let position = 0; position < count; position++) {
    offsets[position] = at
    at += (nameEnd(bytes, at) - at + 8) & ~7
    if (at > bytes.length - CHECKSUM) throw new Error('it is cut short')
  }
  offsets[count] = at
  return { bytes, offsets }
}

/** Version 4 stores each name as an edit of the one before. */
function expandNames(bytes: Buffer): Buffer {
  const count = bytes.readUInt32BE(8)
  const parts: Buffer[] = []
  let name = ''
  let at = HEADER
  while (parts.length < count) {
    const fixed = bytes.subarray(at, (at = nameStart(bytes, at)))
    let dropped = bytes.readUInt8(at) & 0x7f
    while (bytes[at++]! & 0x80) dropped = ((dropped + 1) << 7) | (bytes.readUInt8(at) & 0x7f)
    const end = endOfString(bytes, at)
    name = name.slice(0, name.length - dropped) + bytes.toString('latin1', at, end)
    parts.push(encodeEntry(fixed, name))
    at = end + 1
  }
  return encodeIndex(count, [...parts, bytes.subarray(at, -CHECKSUM)])
}

function joinSplit(top: PlainIndex, shared: PlainIndex, link: Buffer): PlainIndex {
  const [base, own] = [entriesOf(shared), entriesOf(top)]
  const deleted = readBitmap(link.subarray(CHECKSUM), base.length)
  const replaced = readBitmap(link.subarray(CHECKSUM + deleted.length), base.length)
  let next = 0
  const kept = base
    .map(({ fixed, name }, at) => ({
      name,
      fixed: replaced.bits.has(at) ? own[next++]!.fixed : fixed,
    }))
    .filter((_, at) => !deleted.bits.has(at))
  const stage = ({ fixed }: SplitEntry): number => fixed[Field.flags]! & 0x30
  const all = [...kept, ...own.slice(next)].sort((a, b) =>
    a.name === b.name ? stage(a) - stage(b) : a.name < b.name ? -1 : 1,
  )
  const parts = all.map(({ fixed, name }) => encodeEntry(fixed, name))
  const resolveUndo = extensionsOf(top).get('REUC')
  return locateEntries(encodeIndex(all.length, resolveUndo ? [...parts, resolveUndo] : parts))
}

interface SplitEntry {
  fixed: Buffer
  name: string
}

function entriesOf({ bytes, offsets }: PlainIndex): SplitEntry[] {
  return Array.from(offsets.subarray(0, -1), (at) => ({
    fixed: bytes.subarray(at, nameStart(bytes, at)),
    name: bytes.toString('latin1', nameStart(bytes, at), nameEnd(bytes, at)),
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

function encodeEntry(fixed: Buffer, name: string): Buffer {
  const entry = Buffer.allocUnsafe((fixed.length + name.length + 8) & ~7).fill(0)
  fixed.copy(entry)
  entry.write(name, fixed.length, 'latin1')
  const flags = entry.readUInt16BE(Field.flags) & ~Flag.nameLength
  entry.writeUInt16BE(flags | Math.min(name.length, Flag.nameLength), Field.flags)
  return entry
}

function endOfString(bytes: Buffer, start: number): number {
  const end = bytes.indexOf(0, start)
  if (end < 0) throw new Error('it is cut short')
  return end
}
