// The folders that we keep in a user's worktree: `.hyperion/`, and `.hop/` if it is asked for.

import { existsSync, lstatSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { readIndex } from '../git/index/index-reader.js'
import type { Location, STATE_FOLDERS } from '../git/repository/discovery.js'
import { exclude } from '../git/repository/exclude.js'
import { writeDurably } from '../system/durable.js'
import { RefusedError } from '../system/errors.js'
import type { TreePath } from '../system/tree-path.js'

type FolderName = (typeof STATE_FOLDERS)[number]

/**
 * Makes the folder if need be, and returns its path. It gets a `.gitignore` of its own, since
 * packagers and formatters do not read `.git/info/exclude`.
 */
export function ensureIgnoredFolder(
  location: Location,
  name: FolderName,
  { withIgnoreFile = true } = {},
): string {
  const folder = join(location.root, name)
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new RefusedError('state_folder_unsafe', `'${folder}' is not a directory`, {
      next: 'move it out of the way',
    })
  }
  // A repository can ship the folder with its `.gitignore`. Journals are only copies, and no secret.
  if (name === '.hop') refuseIfTracked(location, name)
  const ignoreFile = join(folder, '.gitignore')
  if (existsSync(ignoreFile)) return folder

  exclude(location, `/${name}/`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  if (withIgnoreFile) writeDurably(ignoreFile, '*\n')
  return folder
}

/** A checkout would overwrite what is in a tracked folder, and a push would publish it. */
export function refuseIfTracked({ gitDir }: Location, name: FolderName): void {
  if (!readIndex(gitDir).holdsAtOrUnder(name as TreePath)) return
  throw new RefusedError('state_folder_tracked', `the repository tracks '${name}'`, {
    next: `run 'git rm -r --cached ${name}', move that folder away, and commit`,
  })
}
