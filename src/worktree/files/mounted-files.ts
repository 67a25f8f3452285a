// Files that are mount points, as `docker -v` makes them. They can be neither renamed over nor
// removed, and a write to one raises no event in the directory where it is mounted.
import fs from 'node:fs'
import { withOpen } from '../../system/durable.js'
import { listMountPoints } from '../../system/mount-point.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from './entry.js'

const CHUNK_BYTES = 4 * 2 ** 20

/** The mount points below `root`, directories included. Only Linux can mount a file. */
export function mountPointsIn(root: string): TreePath[] {
  const top = Buffer.from(root.replace(/\/?$/, '/')).toString('latin1')
  return listMountPoints()
    .filter((path) => path.startsWith(top))
    .map((path) => path.slice(top.length) as TreePath)
}

export function canWriteInPlace(file: string | Buffer, wanted: Entry | undefined): boolean {
  if (wanted?.kind !== 'file') return false
  try {
    fs.accessSync(file, fs.constants.W_OK)
  } catch {
    return false
  }
  const stats = fs.lstatSync(file)
  const mayChangeMode = [0, stats.uid].includes(process.geteuid!())
  return stats.isFile() && (mayChangeMode || (stats.mode & 0o7777) === wanted.mode)
}

/**
 * Gives `file` the bytes of `staged`. This is not atomic, so the old bytes must be saved already.
 * A failure leaves the file empty, which a resumed rewrite knows as its own doing.
 */
export function writeInPlace(file: string | Buffer, staged: string | Buffer, mode: number): void {
  const { O_WRONLY, O_TRUNC, O_NOFOLLOW } = fs.constants
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES)
  withOpen(staged, 'r', (from) =>
    withOpen(file, O_WRONLY | O_TRUNC | O_NOFOLLOW, (to) => {
      try {
        if ((fs.fstatSync(to).mode & 0o7777) !== mode) fs.fchmodSync(to, mode)
        for (let length; (length = fs.readSync(from, chunk)) > 0;)
          fs.writeFileSync(to, chunk.subarray(0, length))
        // The file may be alone on its file system, which no later sync would then cover.
        fs.fsyncSync(to)
      } catch (error) {
        fs.ftruncateSync(to)
        throw error
      }
    }),
  )
}
