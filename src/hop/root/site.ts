import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { DiskSite } from '../disk/site.js'
import type { Project } from '../project.js'

/** The root, as a working tree to read and write. */
export function rootSite({ repository, surveyor, config, folder }: Project): DiskSite {
  const site = { repository, surveyor, config, folder: join(folder, 'root') }
  mkdirSync(site.folder, { recursive: true, mode: 0o700 })
  return site
}
