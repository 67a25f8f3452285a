// Cuts a large file where its content says to, by a rolling hash of the last 32 bytes. An edit or an
// insertion then changes only the pieces around it, and all others are stored already.
const SMALLEST = 16 * 2 ** 10
const LARGEST = 256 * 2 ** 10
/** One position in 2¹⁵ has these bits clear, so a piece has about 48 KiB. */
const BOUNDARY_BITS = -1 << 17

/** An arbitrary number for each byte. Other numbers would cut other pieces than those stored. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1)
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)
  return again ^ (again >>> 13)
})

export class PieceCutter {
  private rest = Buffer.alloc(0)

  /** Takes a file's next bytes, and returns the pieces that they complete. */
  cut(next: Buffer, isLast: boolean): Buffer[] {
    const pieces: Buffer[] = []
    let bytes = Buffer.concat([this.rest, next])
    while (bytes.length >= (isLast ? 1 : LARGEST)) {
      const length = firstPieceLength(bytes)
      pieces.push(bytes.subarray(0, length))
      bytes = bytes.subarray(length)
    }
    this.rest = bytes
    return pieces
  }
}

function firstPieceLength(bytes: Buffer): number {
  const end = Math.min(bytes.length, LARGEST)
  for (let at = SMALLEST, hash = 0; at < end; at++) {
    hash = ((hash << 1) + GEAR[bytes[at]!]!) | 0
    if ((hash & BOUNDARY_BITS) === 0) return at + 1
  }
  return end
}
