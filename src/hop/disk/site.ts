import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { type Config, readConfig } from '../../git/config.js'
import type { Repository } from '../../git/repository.js'
import { DAY_MS } from '../../system/time.js'
import type { Survey, SurveyRequest, Surveyor } from '../../worktree/survey.js'

/** A working tree, the root or one of Hop's own, with the means to read and write it. */
export interface DiskSite {
  repository: Repository
  surveyor: Surveyor
  /** Private, and on the working tree's file system. Holds only caches and temporary files. */
  folder: string
  /** Saves asking Git, where it is known already. */
  config?: Config
}

export async function configOf({ config, repository }: DiskSite): Promise<Config> {
  return config ?? readConfig(repository)
}

export function maxFileSize(config: Config): number {
  return config.number('hop.maxFileSize', 100 * 2 ** 20)
}

export function ledgerOf({ folder }: DiskSite): string {
  return join(folder, 'ledger')
}

export async function surveySite(
  site: DiskSite,
  tree: string,
  options: Pick<SurveyRequest, 'scan'> = {},
): Promise<Survey> {
  return site.surveyor.survey({
    repository: site.repository,
    tree,
    ledgerFile: ledgerOf(site),
    maxFileSize: maxFileSize(await configOf(site)),
    ...options,
  })
}

/** A new temporary folder. Those that killed commands left behind go after a day. */
export function makeScratchFolder({ folder }: DiskSite): string {
  const parent = join(folder, 'scratch')
  mkdirSync(parent, { recursive: true })
  for (const name of readdirSync(parent)) {
    const changed = lstatSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity
    if (changed < Date.now() - DAY_MS) rmSync(join(parent, name), { recursive: true, force: true })
  }
  return mkdtempSync(`${parent}/`)
}
