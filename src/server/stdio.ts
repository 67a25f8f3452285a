// This process's own streams, without `process.stdout`, which is slow to set up.
import { fstatSync, readSync, write as writeLater, writeSync } from 'node:fs'

const PIECE_BYTES = 2 ** 16
const RETRY_MS = 5

const stdinPieces: Buffer[] = []
let stdinHasEnded = false
/** The newest of the writes that are waiting for their reader. */
let backlog: Promise<boolean> | undefined

/**
 * Returns false if the pipe is closed, as by `| head`. Without `mayWait`, the write happens in the
 * background, so that a slow reader blocks nothing. Output keeps its order either way.
 */
export function write(
  fd: 1 | 2,
  content: string | Uint8Array,
  { mayWait }: { mayWait: boolean },
): boolean | Promise<boolean> {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content
  if (mayWait && !backlog) return writeNow(fd, bytes)
  const written = outputWritten().then(() => writeInBackground(fd, bytes))
  void written.then(() => backlog === written && (backlog = undefined))
  return (backlog = written)
}

export async function outputWritten(): Promise<void> {
  await backlog
}

function writeNow(fd: number, bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length;) {
    const written = whenReady(() => writeSync(fd, bytes, at), 'EPIPE')
    if (written === undefined) return false
    at += written
  }
  return true
}

function writeInBackground(fd: number, bytes: Uint8Array): Promise<boolean> {
  return new Promise((resolve) => {
    const writeFrom = (at: number): void =>
      writeLater(fd, bytes, at, (error, written) => {
        if (error?.code === 'EAGAIN') setTimeout(writeFrom, RETRY_MS, at)
        else if (!error && at + written < bytes.length) writeFrom(at + written)
        else resolve(!error)
      })
    writeFrom(0)
  })
}

/** Stops as soon as it has more than `limit` bytes. A second call gives the same bytes. */
export function readStdin(limit: number): Buffer {
  for (let total = Buffer.concat(stdinPieces).length; total <= limit && !stdinHasEnded;) {
    const piece = Buffer.allocUnsafe(PIECE_BYTES)
    const length = whenReady(() => readSync(0, piece), 'EOF') ?? 0
    stdinPieces.push(piece.subarray(0, length))
    stdinHasEnded = length === 0
    total += length
  }
  return Buffer.concat(stdinPieces)
}

export async function terminals(): Promise<{ stdout: boolean; stderr: boolean }> {
  if (![1, 2].some((fd) => fstatSync(fd).isCharacterDevice()))
    return { stdout: false, stderr: false }
  const { isatty } = await import('node:tty')
  return { stdout: isatty(1), stderr: isatty(2) }
}

/** Retries while a non-blocking descriptor is not ready. Undefined on the error `endCode`. */
function whenReady(transfer: () => number, endCode: string): number | undefined {
  for (;;) {
    try {
      return transfer()
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      if (code === endCode) return undefined
      if (code !== 'EAGAIN') throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)
    }
  }
}
