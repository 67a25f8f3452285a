import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { readText } from './read-file.js'

/** `folder` must be a real path. */
export function isMountPoint(folder: string): boolean {
  if (process.platform !== 'linux') return statSync(folder).dev !== statSync(dirname(folder)).dev
  // Devices do not tell: a bind mount can have its parent's, and a Btrfs subvolume has its own.
  const escaped = folder.replace(
    /[ \t\n\\]/g,
    (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`,
  )
  const mounts = readText('/proc/self/mountinfo')?.split('\n') ?? []
  return mounts.some((line) => line.split(' ', 5)[4] === escaped)
}
