// What we make under `.git` gets the permissions that Git gave to `refs/`. They follow
// core.sharedRepository, so a teammate can write wherever Git would have let them.
import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Location } from './discovery.js'

/** Also makes the folders above it, but never the repository, which may just have been deleted. */
export function makeGitFolder({ commonDir }: Location, folder: string): void {
  const { mode } = statSync(`${commonDir}/refs`)
  const first = mkdirSync(folder, { recursive: true })
  for (let at = folder; first && at.length >= first.length; at = dirname(at)) chmodSync(at, mode)
}

export function writeGitFile(location: Location, file: string, content: string | Buffer): void {
  makeGitFolder(location, dirname(file))
  writeFileSync(file, content)
  chmodSync(file, gitFileMode(location))
}

export function gitFileMode({ commonDir }: Location): number {
  return statSync(`${commonDir}/refs`).mode & 0o666
}
