// Opens the Project. Opening it again in one process starts no program.
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { readConfig } from '../git/repository/config.js'
import type { Repository } from '../git/repository/repository.js'
import { syncPath } from '../system/durable.js'
import { CommandError } from '../system/errors.js'
import { hasRecordsInCheckout, moveRecords } from './migration/records.js'
import { moveWorktrees } from './migration/worktrees.js'
import { findRoot, type Host, type Project, recordsFolder, requireWriteAccess } from './project.js'
import { openHopStore } from './store/open.js'

/** Opens a project that is set up. Writes nothing if it is not. */
export async function openProject(host: Host): Promise<Project> {
  const project = await findProject(host)
  if (project) return project
  throw new CommandError('not_initialized', `Hop is not set up in '${findRoot(host).root}'`, {
    next: "run 'git hop begin' with a prompt, or 'git hop init'",
  })
}

export async function findProject(host: Host): Promise<Project | undefined> {
  const repository = findRoot(host)
  // The old place is tested first, since another command may be moving the records right now.
  const isSetUp =
    hasRecordsInCheckout(repository) || existsSync(join(recordsFolder(repository), 'hop.db'))
  return isSetUp ? open(host, repository) : undefined
}

/** Opens the project, making its folder and database if need be. */
export async function ensureProject(host: Host): Promise<Project> {
  const repository = findRoot(host)
  requireWriteAccess(repository)
  return open(host, repository)
}

async function open(host: Host, repository: Repository): Promise<Project> {
  const { cwd, env, statusReader } = host
  const folder = recordsFolder(repository)
  if (!existsSync(folder)) {
    requireWriteAccess(repository)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    syncPath(repository.gitDir)
  }
  if (hasRecordsInCheckout(repository)) await moveRecords(repository)
  const [config, store] = await Promise.all([
    readConfig(repository),
    openHopStore(join(folder, 'hop.db')).catch((error: unknown) => {
      // Even a reader of SQLite's log has to write, so a read-only `.git` is the likely cause.
      requireWriteAccess(repository)
      throw error
    }),
  ])
  const project = { ...store, repository, folder, config, statusReader, caller: { cwd, env } }
  await moveWorktrees(project)
  return project
}
