// The Project, which every command of Hop is given. Opening it again starts no program.
import { accessSync, constants, existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Config, readConfig } from '../git/repository/config.js'
import { type Location, locateRepository, repositoryAt } from '../git/repository/discovery.js'
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { CommandError, isAbsence } from '../system/errors.js'
import type { Database } from '../system/sqlite.js'
import { readIfPresent } from '../system/stamp.js'
import { quoteList } from '../system/wording.js'
import { ensureStateFolder, findStateFolder } from '../worktree/state-folder.js'
import type { StatusReader } from '../worktree/status/status.js'
import { openHopDatabase } from './store/open.js'

/** The process that runs a command: where it is, and how it learns what changed. */
export interface Host extends Caller {
  statusReader: StatusReader
}

export interface Project {
  /** The root: the user's own checkout, wherever the command was run. */
  repository: Repository
  /** `<root>/.hop`. */
  folder: string
  database: Database
  config: Config
  statusReader: StatusReader
  /** Where the command was run, and with what. */
  caller: Caller
}

/** In the Git folder of each of Hop's own worktrees, this file holds the path of the root. */
export const ROOT_POINTER = 'hop-root'

/** Opens a project that is set up. Writes nothing if it is not. */
export async function openProject(host: Host): Promise<Project> {
  const project = await findProject(host)
  if (project) return project
  throw new CommandError('not_initialized', `Hop is not set up in '${findRoot(host).root}'`, {
    next: "run 'git hop begin' with a prompt, or 'git hop init'",
  })
}

/** Undefined if Hop is not set up here. */
export async function findProject(host: Host): Promise<Project | undefined> {
  const repository = findRoot(host)
  const folder = findStateFolder(repository, '.hop')
  if (!folder || !existsSync(join(folder, 'hop.db'))) return undefined
  return assemble(host, repository, folder)
}

/** Opens the project, making its folder and database if need be. */
export async function ensureProject(host: Host): Promise<Project> {
  const repository = findRoot(host)
  requireWriteAccess(repository)
  return assemble(host, repository, ensureStateFolder(repository, '.hop'))
}

/** The user's checkout, also from inside one of Hop's own worktrees. */
export function findRoot(caller: Caller): Repository {
  const here = locateRepository(caller.cwd, caller.env)
  const root = candidateRoots(caller, here).find((candidate) => {
    const location = repositoryAt(candidate)
    // A check may make a repository of its own, and inherits HOP_ROOT there.
    return location && (!here || `${here.gitDir}/`.startsWith(`${location.commonDir}/`))
  })
  const pointed = pointedRoot(here)
  // A root that only GIT_DIR and GIT_WORK_TREE select, as dotfiles often are, has no `.git`.
  if (!root && pointed && !repositoryAt(pointed) && existsSync(join(pointed, '.hop'))) {
    const env = { ...caller.env, GIT_DIR: here!.commonDir, GIT_WORK_TREE: pointed }
    return openRepository({ ...caller, cwd: pointed, env })
  }
  if (!root || root === here?.root) return openRepository(caller)
  const env = { ...caller.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined }
  return openRepository({ ...caller, cwd: root, env })
}

/** Names at once all that a sandbox must allow, before anything is half done. */
export function requireWriteAccess({ root, gitDir, commonDir }: Location): void {
  const needed = [gitDir, `${commonDir}/objects`, `${commonDir}/refs`]
  const paths = [...needed, `${root}/.hop`, `${root}/.hop/hop.db`].filter(isReadOnly)
  if (paths.length === 0) return
  throw new CommandError('no_access', `cannot write to ${quoteList(paths)}`, {
    next: `give this process write access to '${commonDir}' and '${root}/.hop', then try again`,
    data: { paths },
  })
}

async function assemble(host: Host, repository: Repository, folder: string): Promise<Project> {
  const [config, database] = await Promise.all([
    readConfig(repository),
    openHopDatabase(join(folder, 'hop.db')),
  ])
  const caller = { cwd: host.cwd, env: host.env, resident: host.resident }
  return { repository, folder, database, config, statusReader: host.statusReader, caller }
}

function candidateRoots({ cwd, env }: Caller, here: Location | undefined): string[] {
  const byPath = /^(.*)\/\.hop\//.exec(here?.root ?? cwd)?.[1]
  return [byPath, pointedRoot(here), env.HOP_ROOT].filter((root) => !!root) as string[]
}

function pointedRoot(here: Location | undefined): string | undefined {
  return here && readIfPresent(join(here.gitDir, ROOT_POINTER))?.toString().replace(/\n$/, '')
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return false
  } catch (error) {
    return !isAbsence(error)
  }
}
