// Finds a repository's folders without running Git: the thin client loads this. It reads no config,
// so core.worktree and core.bare are left to `openRepository`.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { readIfPresent } from '../../system/read-file.js'

export type Environment = Record<string, string | undefined>

export interface Location {
  /** The top of the working tree. */
  root: string
  /** Holds this worktree's HEAD and index. */
  gitDir: string
  /** Holds the objects, refs and config that all worktrees share. */
  commonDir: string
}

export function locateRepository(cwd: string, env: Environment): Location | undefined {
  if (!existsSync(cwd)) return undefined
  const start = realpathSync.native(cwd)
  const found = env.GIT_DIR
    ? locationOf(start, resolve(start, env.GIT_DIR))
    : searchUpwards(start, env.GIT_CEILING_DIRECTORIES?.split(':') ?? [])
  if (!found) return undefined
  const { GIT_WORK_TREE: named } = env
  return named ? { ...found, root: realpathSync.native(resolve(start, named)) } : found
}

/** The repository whose working tree starts exactly at `root`. */
export function repositoryAt(root: string): Location | undefined {
  return locationOf(root, join(root, '.git'))
}

function searchUpwards(start: string, ceilings: string[]): Location | undefined {
  for (let directory = start; ; directory = dirname(directory)) {
    const found = repositoryAt(directory)
    if (found && !isStateFolder(found)) return found
    // A broken link to a repository must not pass for the repository around it.
    if (!found && statSync(join(directory, '.git'), { throwIfNoEntry: false })?.isFile()) break
    if (directory === '/' || ceilings.includes(dirname(directory))) break
  }
  return undefined
}

/**
 * The folders that Hop and Hyperion keep in a worktree. A `.git` directly in one is passed over.
 */
export const STATE_FOLDERS = ['.hop', '.hyperion'] as const

function isStateFolder({ root }: Location): boolean {
  return STATE_FOLDERS.some((name) => root.endsWith(`/${name}`))
}

function locationOf(root: string, dotGit: string): Location | undefined {
  const stats = statSync(dotGit, { throwIfNoEntry: false })
  if (!stats) return undefined
  const linked = stats.isFile() ? /^gitdir: (.*)/s.exec(pathIn(dotGit) ?? '')?.[1] : dotGit
  if (!linked || !existsSync(resolve(dirname(dotGit), linked, 'HEAD'))) return undefined
  const gitDir = realpathSync.native(resolve(dirname(dotGit), linked))
  const commonDir = resolve(gitDir, pathIn(join(gitDir, 'commondir')) ?? '.')
  return existsSync(join(commonDir, 'objects')) ? { root, gitDir, commonDir } : undefined
}

/** Only the newlines at the end are dropped: a path may hold one. */
function pathIn(file: string): string | undefined {
  return readIfPresent(file)
    ?.toString()
    .replace(/[\r\n]+$/, '')
}
