// A home is the folder that holds `workspaces/`, `checks/`, `integration/` and the trash. By
// default it is outside the checkout, since formatters, test runners and packagers walk all of that.

import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { locateRepository } from '../../../git/repository/discovery.js'
import type { Repository } from '../../../git/repository/repository.js'
import { digest } from '../../../system/digest.js'
import { syncPath, writeDurably } from '../../../system/durable.js'
import { CommandError, UsageError } from '../../../system/errors.js'
import { isMountPoint } from '../../../system/mount-point.js'
import { isReadOnly } from '../../../system/read-only.js'
import { ensureIgnoredFolder } from '../../../worktree/ignored-folder.js'
import type { Project } from '../../project.js'
import type { WorktreeKind } from '../../store/worktrees.js'

type Settings = Pick<Project, 'repository' | 'config'>

/** The home for new worktrees of one kind, or null for the checkout's `.hop/`. Writes nothing. */
export function homeFor({ repository, config }: Settings, kind: WorktreeKind): string | null {
  const { root } = repository
  const setting = config.path('hop.workspaceRoot')
  if (setting) return configuredHome(root, resolve(root, setting))
  const beside = realPathOf(`${root}.hop`)
  // In a container, whatever is not mounted may vanish. An agent's sandbox mounts both folders.
  const isMounted = (folder: string): boolean => existsSync(folder) && isMountPoint(folder)
  if (kind === 'workspace' && isMounted(root) && !isMounted(beside)) return null
  const isFit = isUsable(beside, root) && !locateRepository(nearestExisting(beside), {})
  return isFit ? beside : homeInUsersFolder(repository)
}

export function ensureHome(settings: Settings, kind: WorktreeKind): string | null {
  const home = homeFor(settings, kind)
  if (!home) ensureIgnoredFolder(settings.repository, '.hop')
  else if (!existsSync(home)) {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    // A home directory may itself be a working tree, for dotfiles.
    if (locateRepository(home, {})) writeDurably(join(home, '.gitignore'), '*\n')
    syncPath(dirname(home))
  }
  return home
}

export function folderOfHome({ repository }: Project, home: string | null): string {
  return home ?? join(repository.root, '.hop')
}

function configuredHome(root: string, folder: string): string | null {
  if (folder === join(root, '.hop')) return null
  const home = realPathOf(join(folder, uniqueName(root)))
  if (!home.startsWith(`${root}/`)) return home
  throw new UsageError('bad_setting', "the setting 'hop.workspaceRoot' is inside the repository", {
    next: "name a folder outside it, or '.hop', with 'git config hop.workspaceRoot PATH'",
  })
}

/** A home under `~/hop-trees`. Its name has no dot, as some tools skip dot folders. */
function homeInUsersFolder({ root, env }: Repository): string {
  const name = uniqueName(root).replaceAll('.', '_')
  const home = realPathOf(join(env.HOME || homedir(), 'hop-trees', name))
  if (isUsable(home, root) && !home.startsWith(`${root}/`)) return home
  throw new CommandError('no_access', `cannot keep worktrees in '${root}.hop' or in '${home}'`, {
    next: "give this process write access to one of them, or run 'git config hop.workspaceRoot PATH'",
  })
}

function uniqueName(root: string): string {
  return `${basename(root)}-${digest(root).slice(0, 8)}`
}

/** Whether the home is writable, and was not made by another user, as it could be in /tmp. */
function isUsable(home: string, root: string): boolean {
  const existing = nearestExisting(home)
  const stats = statSync(existing)
  const isTrusted =
    existing !== home || [process.geteuid?.(), statSync(root).uid].includes(stats.uid)
  return stats.isDirectory() && isTrusted && !isReadOnly(existing)
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path))
}

function realPathOf(path: string): string {
  const existing = nearestExisting(path)
  return join(realpathSync.native(existing), relative(existing, path))
}
