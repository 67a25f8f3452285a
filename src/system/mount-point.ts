import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { readIfPresent } from './read-file.js'
import { pathFromText } from './tree-path.js'

/** `folder` must be a real path. */
export function isMountPoint(folder: string): boolean {
  if (process.platform !== 'linux') return statSync(folder).dev !== statSync(dirname(folder)).dev
  // Devices do not tell: a bind mount can have its parent's, and a Btrfs subvolume has its own.
  return listMountPoints().includes(pathFromText(folder))
}

/** Absolute paths, with one byte in each character. Only Linux lists any. */
export function listMountPoints(): string[] {
  const unescape = (_: string, octal: string): string => String.fromCharCode(parseInt(octal, 8))
  return (readIfPresent('/proc/self/mountinfo')?.toString('latin1') ?? '')
    .split('\n')
    .flatMap((line) => line.split(' ')[4]?.replace(/\\(\d{3})/g, unescape) ?? [])
}
