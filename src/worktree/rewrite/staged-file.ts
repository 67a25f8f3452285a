// Writes and verifies the files of a rewrite.
import fs from 'node:fs'
import { blobId } from '../../git/objects/blob-id.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from '../files/entry.js'
import { lookAt } from '../files/read-entry.js'

/** An entry's raw bytes, or a file that holds them. */
export type Content = Buffer | { file: string | Buffer }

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
