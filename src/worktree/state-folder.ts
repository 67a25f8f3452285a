// `.hyperion/` and `.hop/`: private, excluded, and proof against `git clean -fdx` and
// `git stash -a`, which leave alone a folder that looks like a repository.
import { chmodSync, existsSync, lstatSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { STATE_FOLDERS } from '../git/repository/discovery.js'
import { exclude } from '../git/repository/exclude.js'
import type { Repository } from '../git/repository/repository.js'
import { syncPath, writeDurably } from '../system/durable.js'
import { RefusedError } from '../system/errors.js'
import { refuseIfTracked } from './ignored-folder.js'

export type StateFolderName = (typeof STATE_FOLDERS)[number]

// The unknown extension makes Git refuse to work in the decoy.
const DECOY_CONFIG =
  '[core]\n\trepositoryformatversion = 1\n[extensions]\n\thopStateFolder = true\n'

/** The folder's path if it is set up, else undefined. Writes nothing. */
export function findStateFolder(repository: Repository, name: StateFolderName): string | undefined {
  const folder = join(repository.root, name)
  const stats = lstatSync(folder, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (!stats.isDirectory()) {
    throw new RefusedError('state_folder_unsafe', `'${folder}' is not a directory`, {
      next: 'move it out of the way',
    })
  }
  // Git never checks out a path with `.git` in it, so a repository cannot ship a folder that passes.
  return existsSync(join(folder, '.git', 'HEAD')) ? folder : undefined
}

/** Sets the folder up if need be. Safe to run in several processes at once. */
export function ensureStateFolder(repository: Repository, name: StateFolderName): string {
  const found = findStateFolder(repository, name)
  if (found) return found
  refuseIfTracked(repository, name)
  exclude(repository, `/${name}/`)
  const folder = join(repository.root, name)
  const decoy = join(folder, '.git')
  for (const part of ['objects', 'refs'])
    mkdirSync(join(decoy, part), { recursive: true, mode: 0o700 })
  chmodSync(folder, 0o700)
  writeDurably(join(decoy, 'config'), DECOY_CONFIG)
  writeDurably(join(decoy, 'HEAD'), 'ref: refs/heads/none\n')
  syncPath(folder)
  syncPath(repository.root)
  return folder
}
