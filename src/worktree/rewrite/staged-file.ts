// Writes and verifies the files of a rewrite.
import fs from 'node:fs'
import { blobHasher, blobId } from '../../git/objects/blob-id.js'
import { formatOfId } from '../../git/repository/object-format.js'
import { withOpen } from '../../system/durable.js'
import { onDisk, type TreePath } from '../../system/tree-path.js'
import type { Entry } from '../files/entry.js'
import { lookAt } from '../files/read-entry.js'

/** An entry's raw bytes: whole, in pieces, or in a file. */
export type Content = Buffer | { pieces: Iterable<Buffer> } | { file: string | Buffer }

/** Writes a new file at `path` below `folder`. Returns whether the content is the entry's. */
export function writeStaged(
  folder: string,
  path: TreePath,
  entry: Entry,
  content: Content,
): boolean {
  const file = onDisk(folder, path)
  const format = formatOfId(entry.oid)
  if ('file' in content) {
    if (entry.kind === 'symlink') {
      const isLink = fs.lstatSync(content.file).isSymbolicLink()
      const target = isLink
        ? fs.readlinkSync(content.file, 'buffer')
        : fs.readFileSync(content.file)
      return writeStaged(folder, path, entry, target)
    }
    if (!fs.existsSync(content.file)) return false
    fs.copyFileSync(content.file, file, fs.constants.COPYFILE_FICLONE)
    if (lookAt(folder, path, { format })?.oid !== entry.oid) return false
    fs.chmodSync(file, entry.mode)
    return true
  }
  const isWhole = Buffer.isBuffer(content)
  if (entry.kind === 'symlink') {
    if (!isWhole || blobId(content, format) !== entry.oid) return false
    fs.symlinkSync(content, file)
    return true
  }
  return withOpen(file, 'wx', (fd) => {
    const hasher = blobHasher(isWhole ? content.length : entry.size, format)
    for (const piece of isWhole ? [content] : content.pieces) {
      hasher.update(piece)
      fs.writeFileSync(fd, piece)
    }
    fs.fchmodSync(fd, entry.mode)
    return hasher.digest('hex') === entry.oid
  })
}
