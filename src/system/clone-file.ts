import { constants, copyFileSync } from 'node:fs'
import { cString, systemCall } from './libc.js'

const cloneMac = systemCall('int clonefile(const char *, const char *, unsigned int)')

/** Copies a file to a path that is free. The two share their blocks where the disk can do that. */
export function cloneFile(source: string | Buffer, copy: string | Buffer): void {
  try {
    // On macOS, Node ignores COPYFILE_FICLONE.
    if (process.platform === 'darwin') return void cloneMac(cString(source), cString(copy), 0)
  } catch {
    // Only APFS clones, and only within a volume. Any other cause fails the copy too.
  }
  copyFileSync(source, copy, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
}
