// Keeps the user's text out of the store's files, where a search and replace that enters `.git`
// would find and ruin it. Deflate alone would not do: it copies what it cannot compress.
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import { blobId } from '../../git/repository/object-format.js'

/** The last byte of what is packed. */
const Method = { plain: 0, deflated: 1 } as const
/** Below this, deflating costs more time than the space is worth. */
const SMALLEST_DEFLATED = 8 * 2 ** 10
const SAMPLE = 2048
const ID_LENGTH = 40

/** A copy with every bit flipped. It is its own inverse, and equal texts stay equal. */
export function invert(bytes: Uint8Array, spare = 0): Buffer {
  const { length } = bytes
  const inverted = Buffer.allocUnsafe(length + spare)
  const from = new DataView(bytes.buffer, bytes.byteOffset, length)
  const to = new DataView(inverted.buffer, inverted.byteOffset, length)
  let at = 0
  for (; at + 4 <= length; at += 4) to.setInt32(at, ~from.getInt32(at, true), true)
  for (; at < length; at++) inverted[at] = ~bytes[at]!
  return inverted
}

export function pack(bytes: Buffer): Buffer {
  const isDeflated = bytes.length >= SMALLEST_DEFLATED && mayCompress(bytes)
  const packed = invert(isDeflated ? deflate(bytes) : bytes, 1)
  packed[packed.length - 1] = isDeflated ? Method.deflated : Method.plain
  return packed
}

/** The caller checks the result against its hash. What cannot be inflated comes out empty. */
export function unpack(packed: Uint8Array): Buffer {
  const bytes = invert(packed.subarray(0, -1))
  try {
    return packed.at(-1) === Method.plain ? bytes : inflateRawSync(bytes)
  } catch {
    return Buffer.alloc(0)
  }
}

/** Packs JSON with its hash in front, since SQLite checks its pages but not the values in them. */
export function packRecord(record: unknown): Buffer {
  const json = Buffer.from(JSON.stringify(record))
  return pack(Buffer.concat([Buffer.from(blobId(json)), json]))
}

/** Undefined if the record does not match its hash. */
export function unpackRecord<T>(packed: Uint8Array): T | undefined {
  const bytes = unpack(packed)
  const json = bytes.subarray(ID_LENGTH)
  const isWhole = bytes.toString('latin1', 0, ID_LENGTH) === blobId(json)
  return isWhole ? (JSON.parse(json.toString()) as T) : undefined
}

/** Deflate is slowest on media and archives, where it gains nothing; a sample shows those. */
function mayCompress(bytes: Buffer): boolean {
  if (bytes.length < 8 * SAMPLE) return true
  const middle = bytes.length >>> 1
  return deflate(bytes.subarray(middle, middle + SAMPLE)).length < 0.95 * SAMPLE
}

function deflate(bytes: Buffer): Buffer {
  return deflateRawSync(bytes, { level: constants.Z_BEST_SPEED })
}
