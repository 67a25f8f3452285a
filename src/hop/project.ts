// The Project, which every command of Hop is given, and how its root is found.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Config } from '../git/repository/config.js'
import { locateRepository, type Location, repositoryAt } from '../git/repository/discovery.js'
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { CommandError } from '../system/errors.js'
import { isInside } from '../system/folder.js'
import { readIfPresent, readText } from '../system/read-file.js'
import { isReadOnly } from '../system/read-only.js'
import { quoteList } from '../system/wording.js'
import type { StatusReader } from '../worktree/status/status.js'
import type { HopStore } from './store/open.js'

/** The process that runs a command: where it is, and how it learns what changed. */
export interface Host extends Caller {
  statusReader: StatusReader
}

export interface Project extends HopStore {
  /** The root: the user's own checkout, wherever the command was run. */
  repository: Repository
  /** Hop's records: `hop/` in the root's Git directory. */
  folder: string

  config: Config
  statusReader: StatusReader
  /** Where the command was run, and with what. */
  caller: Caller
}

/** In the Git folder of each of Hop's own worktrees, this file holds the path of the root. */
export const ROOT_POINTER = 'hop-root'

/** The user's checkout, also from inside one of Hop's own worktrees. */
export function findRoot(caller: Caller): Repository {
  const here = locateRepository(caller.cwd, caller.env)
  const root = candidateRoots(caller, here).find((candidate) => {
    const location = repositoryAt(candidate)
    // A check may make a repository of its own, and inherits HOP_ROOT there.
    return location && (!here || isInside(here.gitDir, location.commonDir))
  })
  const pointed = pointedRoot(here)
  // A root that only GIT_DIR and GIT_WORK_TREE select, as dotfiles often are, has no `.git`.
  if (!root && pointed && !repositoryAt(pointed) && existsSync(pointed)) {
    const env = { ...caller.env, GIT_DIR: here!.commonDir, GIT_WORK_TREE: pointed }
    return openRepository({ ...caller, cwd: pointed, env })
  }
  if (!root || root === here?.root) return openRepository(caller)
  const env = { ...caller.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined }
  return openRepository({ ...caller, cwd: root, env })
}

export function recordsFolder({ gitDir }: Location): string {
  return join(gitDir, 'hop')
}

/** Beside each of Hop's worktrees, this file holds the path of the root that owns it. */
export function ownerFile(home: string, name: string): string {
  return join(home, 'private', name, 'owner')
}

/** Names at once all that a sandbox must allow, before anything is half done. */
export function requireWriteAccess(location: Location): void {
  const { gitDir, commonDir } = location
  const records = recordsFolder(location)
  const needed = [gitDir, `${commonDir}/objects`, `${commonDir}/refs`, records, `${records}/hop.db`]
  const paths = needed.filter(isReadOnly)
  if (paths.length === 0) return
  throw new CommandError('no_access', `cannot write to ${quoteList(paths)}`, {
    next: `give this process write access to '${commonDir}', then try again; for an agent's sandbox, see 'git hop init --agent'`,
    data: { paths },
  })
}

/**
 * The places where the root may be, the most reliable first. The worktree's own path gives one even
 * if its `.git` is broken.
 */
function candidateRoots({ cwd, env }: Caller, here: Location | undefined): string[] {
  const [, home = '', name = ''] =
    /^(.*)\/(?:workspaces|checks|integration)\/(hop-\w+)\//s.exec(`${here?.root ?? cwd}/`) ?? []
  const byPath = home.endsWith('/.hop') ? dirname(home) : home && readText(ownerFile(home, name))
  const pointed = pointedRoot(here)
  // After a move, `git worktree repair` mends Git's own links, and not our pointer.
  const moved = pointed && !existsSync(pointed) && dirname(here!.commonDir)
  return [pointed, byPath, env.HOP_ROOT, moved].filter((root) => !!root) as string[]
}

function pointedRoot(here: Location | undefined): string | undefined {
  return here && readIfPresent(join(here.gitDir, ROOT_POINTER))?.toString().replace(/\n$/, '')
}
