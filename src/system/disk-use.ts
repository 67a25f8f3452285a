import { lstatSync, readdirSync } from 'node:fs'

/** The bytes in all files below a path. */
export function diskUse(path: string | Buffer): number {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return stats?.size ?? 0
  const prefix = Buffer.concat([Buffer.from(path), Buffer.from('/')])
  return readdirSync(path, 'buffer').reduce(
    (sum, name) => sum + diskUse(Buffer.concat([prefix, name])),
    0,
  )
}
