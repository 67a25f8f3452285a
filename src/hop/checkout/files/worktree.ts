import { lstatSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { type Config, readConfig } from '../../../git/repository/config.js'
import type { Repository } from '../../../git/repository/repository.js'
import { pathsIn } from '../../../system/folder.js'
import { DAY_MS } from '../../../system/time.js'
import type {
  StatusReader,
  StatusRequest,
  WorktreeStatus,
} from '../../../worktree/status/status.js'
import type { Project } from '../../project.js'

/** The root or one of Hop's own worktrees, with the means to read and write it. */
export interface Worktree {
  repository: Repository
  statusReader: StatusReader
  /** A private folder on the worktree's file system. It holds only caches and temporary files. */
  folder: string
  /** The worktree's config, if it is known without asking Git. */
  config?: Config
  /** Set for the user's checkout, where an untracked path that cannot be read is in nobody's way. */
  skipsUnreadable?: boolean
}

export async function configOf({ config, repository }: Worktree): Promise<Config> {
  return config ?? readConfig(repository)
}

export function maxFileSize(config: Config): number {
  return config.number('hop.maxFileSize', 100 * 2 ** 20)
}

export function statCacheFileOf({ folder }: Worktree): string {
  // 'ledger' is the stat cache's name on disk.
  return join(folder, 'ledger')
}

export async function statusOf(
  worktree: Worktree,
  tree: string,
  options: Pick<StatusRequest, 'scan'> = {},
): Promise<WorktreeStatus> {
  return worktree.statusReader.status({
    repository: worktree.repository,
    tree,
    statCacheFile: statCacheFileOf(worktree),
    maxFileSize: maxFileSize(await configOf(worktree)),
    skipsUnreadable: worktree.skipsUnreadable,
    ...options,
  })
}

/** A new temporary folder. Those that killed commands left behind go after a day. */
export function makeScratchFolder({ folder }: Worktree): string {
  const parent = join(folder, 'scratch')
  mkdirSync(parent, { recursive: true })
  for (const scratch of pathsIn(parent)) {
    const changed = lstatSync(scratch, { throwIfNoEntry: false })?.mtimeMs ?? Infinity
    if (changed < Date.now() - DAY_MS) rmSync(scratch, { recursive: true, force: true })
  }
  return mkdtempSync(`${parent}/`)
}

export function rootWorktree({ repository, statusReader, config, folder }: Project): Worktree {
  const worktree = {
    repository,
    statusReader,
    config,
    folder: join(folder, 'root'),
    skipsUnreadable: true,
  }
  mkdirSync(worktree.folder, { recursive: true, mode: 0o700 })
  return worktree
}
