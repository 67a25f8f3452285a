// Refs that are not kept as files, as with reftable. Git reads them, and its answers are kept until
// the list of tables changes, as it does with every write.
import { statSync } from 'node:fs'
import { LruCache } from '../../system/lru-cache.js'
import { readIfPresent } from '../../system/read-file.js'
import type { Environment, Location } from './discovery.js'
import { gitSync } from './run-sync.js'

/** A repository that was only found, such as a submodule, has no environment of its own. */
export type RefsLocation = Location & { env?: Environment }

const answers = new LruCache<string>(256)

/** For any other storage, Git makes `refs/heads` a file, to keep older programs out. */
export function keepsRefsInFiles({ commonDir }: Location): boolean {
  return !statSync(`${commonDir}/refs/heads`, { throwIfNoEntry: false })?.isFile()
}

/** The worktree's own tables, and those that all worktrees share. */
export function tableLists({ gitDir, commonDir }: Location): string[] {
  return [gitDir, commonDir].map((folder) => `${folder}/reftable/tables.list`)
}

/** Git's answer to a question about refs; empty if there is none. */
export function askAboutRefs(location: RefsLocation, args: string[]): string {
  const key = [location.gitDir, ...tableLists(location).map(readIfPresent), ...args].join()
  return answers.get(key, () => gitSyncIn(location, args) ?? '')
}

export function gitSyncIn(
  { gitDir, env = process.env }: RefsLocation,
  args: string[],
): string | undefined {
  return gitSync(args, { ...env, GIT_DIR: gitDir, GIT_COMMON_DIR: undefined })
}
