// Writes and verifies the files of a rewrite. The staging thread loads this.
import fs from 'node:fs'
import { blobId } from '../git/blob-id.js'
import { type ObjectReader, readingWith } from '../git/object-reader.js'
import { lazy } from '../system/package.js'
import type { TreePath } from '../system/tree-path.js'
import type { Entry } from './entry.js'
import { lookAt } from './look.js'

/** An entry's raw bytes, or a file that holds them. */
export type Content = Buffer | { file: string | Buffer }

/** Files whose contents are Git's blobs. */
export interface BlobJob {
  reader: ObjectReader
  folder: string
  files: { name: string; entry: Entry }[]
}

export const LARGEST_BLOB_IN_JOB = 2 ** 20
// An idle thread collects no garbage, so it makes none.
const scratch = lazy(() => Buffer.allocUnsafe(LARGEST_BLOB_IN_JOB))

/** Stops at the first that fails, and returns how many it has written. */
export function writeBlobs({ reader, folder, files }: BlobJob): number {
  const read = readingWith(reader, (size) => scratch().subarray(0, size))
  const fails = ({ name, entry }: BlobJob['files'][number]): boolean => {
    try {
      const bytes = read(entry.oid)
      return !bytes || !writeStaged(folder, name, entry, bytes)
    } catch {
      return true
    }
  }
  const failed = files.findIndex(fails)
  return failed < 0 ? files.length : failed
}

/** Returns whether the content is the entry's. */
export function writeStaged(folder: string, name: string, entry: Entry, content: Content): boolean {
  const file = `${folder}/${name}`
  if (!Buffer.isBuffer(content)) {
    if (entry.kind === 'symlink') {
      const isLink = fs.lstatSync(content.file).isSymbolicLink()
      const target = isLink
        ? fs.readlinkSync(content.file, 'buffer')
        : fs.readFileSync(content.file)
      return writeStaged(folder, name, entry, target)
    }
    if (!fs.existsSync(content.file)) return false
    fs.copyFileSync(content.file, file, fs.constants.COPYFILE_FICLONE)
    if (lookAt(folder, name as TreePath)?.oid !== entry.oid) return false
    fs.chmodSync(file, entry.mode)
    return true
  }
  if (blobId(content) !== entry.oid) return false
  if (entry.kind === 'symlink') {
    fs.symlinkSync(content, file)
    return true
  }
  const fd = fs.openSync(file, 'wx', 0o600)
  try {
    fs.writeFileSync(fd, content)
    fs.fchmodSync(fd, entry.mode)
  } finally {
    fs.closeSync(fd)
  }
  return true
}
