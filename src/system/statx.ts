// Node's `lstat` makes an object and four dates for each file, and in a scan their collection
// keeps every core busy. Linux's `statx` fills one buffer, with one layout on every processor.
import { cString, systemCall } from './libc.js'

const statx = systemCall('int statx(int, const char *, int, unsigned int, void *)')

const CURRENT_DIRECTORY = -100
const NO_FOLLOW = 0x100
const BASIC_STATS = 0x7ff
/** Where the fields of `struct statx` start, in words of four bytes. */
const WordOffset = { ino: 8, size: 10, ctime: 24, mtime: 28 } as const

const words = new Uint32Array(64)
const buffer = Buffer.from(words.buffer)

export const STAT_NUMBERS = 4

/** Puts a file's inode, size, mtime and ctime into `numbers`, from index `at`. Linux only. */
export function statInto(file: string | Buffer, numbers: Float64Array, at: number): void {
  statx(CURRENT_DIRECTORY, cString(file), NO_FOLLOW, BASIC_STATS, buffer)
  numbers[at] = longAt(WordOffset.ino)
  numbers[at + 1] = longAt(WordOffset.size)
  numbers[at + 2] = timeAt(WordOffset.mtime)
  numbers[at + 3] = timeAt(WordOffset.ctime)
}

function longAt(at: number): number {
  return words[at]! + words[at + 1]! * 2 ** 32
}

function timeAt(at: number): number {
  return longAt(at) * 1e3 + words[at + 2]! / 1e6
}
