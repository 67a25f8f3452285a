// This process's own streams, without `process.stdout`, which is slow to set up.
import { fstatSync, readSync, writeSync } from 'node:fs'

const PIECE = 2 ** 16

/** A closed pipe, as with `| head`, ends the output quietly, and gives false. */
export function writeAll(fd: 1 | 2, content: string | Uint8Array): boolean {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content
  for (let at = 0; at < bytes.length;) {
    const written = whenReady(() => writeSync(fd, bytes, at), 'EPIPE')
    if (written === undefined) return false
    at += written
  }
  return true
}

/** Stops as soon as it has more than `limit` bytes. */
export function readStdin(limit: number): Buffer {
  const pieces: Buffer[] = []
  for (let total = 0; total <= limit;) {
    const piece = Buffer.allocUnsafe(PIECE)
    const length = whenReady(() => readSync(0, piece), 'EOF')
    if (!length) break
    pieces.push(piece.subarray(0, length))
    total += length
  }
  return Buffer.concat(pieces)
}

export async function terminals(): Promise<{ stdout: boolean; stderr: boolean }> {
  if (![1, 2].some((fd) => fstatSync(fd).isCharacterDevice()))
    return { stdout: false, stderr: false }
  const { isatty } = await import('node:tty')
  return { stdout: isatty(1), stderr: isatty(2) }
}

/** The other end may have made the descriptor non-blocking. */
function whenReady(transfer: () => number, end: string): number | undefined {
  for (;;) {
    try {
      return transfer()
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      if (code === end) return undefined
      if (code !== 'EAGAIN') throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)
    }
  }
}
