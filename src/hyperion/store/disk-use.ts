import { lstatSync, readdirSync } from 'node:fs'

/** The bytes in all files below a path. */
export function diskUse(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return stats?.size ?? 0
  return readdirSync(path).reduce((sum, name) => sum + diskUse(`${path}/${name}`), 0)
}
