import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { unlessAbsent } from './errors.js'

/** The paths of a folder's entries, sorted. None if there is no such folder. */
export function pathsIn(folder: string): string[] {
  return (unlessAbsent(() => readdirSync(folder)) ?? []).sort().map((name) => join(folder, name))
}

/** Whether `path` is `folder` or lies below it. No link is followed. */
export function isInside(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`)
}
