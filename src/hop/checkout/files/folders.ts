import { chmodSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { errorCode } from '../../../system/errors.js'
import { childOf, onDisk, parentOf, type TreePath } from '../../../system/tree-path.js'

/** The paths in a directory. None if `path` is anything else, a symlink included. */
export function childrenOf(top: string, path: TreePath): TreePath[] {
  const place = onDisk(top, path)
  if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) return []
  return readdirSync(place, 'latin1').map((name) => childOf(path, name))
}

/** Removes a directory if it is empty, and then those above it that are. */
export function pruneEmpty(top: string, directory: TreePath): void {
  while (directory && removeIfEmpty(onDisk(top, directory))) directory = parentOf(directory)
}

/** `rm -rf`, also where a build has left read-only directories. */
export function removeAll(path: string | Buffer): void {
  try {
    rmSync(path, { recursive: true, force: true })
  } catch (error) {
    if (errorCode(error) !== 'EACCES') throw error
    makeWritable(Buffer.from(path))
    rmSync(path, { recursive: true, force: true })
  }
}

function removeIfEmpty(directory: string | Buffer): boolean {
  try {
    rmdirSync(directory)
    return true
  } catch {
    return false
  }
}

function makeWritable(path: Buffer): void {
  if (!lstatSync(path).isDirectory()) return
  chmodSync(path, 0o700)
  for (const name of readdirSync(path, 'buffer')) {
    makeWritable(Buffer.concat([path, Buffer.from('/'), name]))
  }
}
