// Copies ignored files from one checkout to another, never through a link.
import {
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
} from 'node:fs'
import { dirname, isAbsolute, resolve } from 'node:path'
import { cloneFile } from '../../system/clone-file.js'
import { isInside } from '../../system/folder.js'
import {
  ancestorsOf,
  childOf,
  onDisk,
  pathFromText,
  type TreePath,
} from '../../system/tree-path.js'

export interface Checkouts {
  from: string
  to: string
  /** Where the copy is written, if it will be moved to `to` afterwards. */
  via?: string
  /** By default a file is cloned, so that no write to the copy reaches the original. */
  copyFile?(path: TreePath): void
  skips?(path: TreePath): boolean
}

/** Copies a file, link or directory to the same path. Its parent must exist there. */
export function copyPath(
  checkouts: Checkouts,
  path: TreePath,
  kind: Dirent | Stats = lstatSync(onDisk(checkouts.from, path)),
): void {
  if (checkouts.skips?.(path)) return
  const source = onDisk(checkouts.from, path)
  const copy = onDisk(checkouts.via ?? checkouts.to, path)
  if (kind.isFile()) {
    if (checkouts.copyFile) checkouts.copyFile(path)
    else cloneFile(source, copy)
  } else if (kind.isSymbolicLink()) {
    const target = repointed(checkouts, path, readlinkSync(source, 'latin1'))
    symlinkSync(Buffer.from(target, 'latin1'), copy)
  } else if (kind.isDirectory()) {
    mkdirSync(copy)
    for (const child of readdirSync(source, { encoding: 'latin1', withFileTypes: true })) {
      copyPath(checkouts, childOf(path, child.name), child)
    }
  }
}

/** Whether every directory above `path` is there, and is no link. */
export function hasParents(top: string, path: TreePath): boolean {
  return ancestorsOf(path).every((directory) =>
    lstatSync(onDisk(top, directory), { throwIfNoEntry: false })?.isDirectory(),
  )
}

/** Makes the directories above `path`. False if something else is in their place. */
export function makeParents(top: string, path: TreePath): boolean {
  return ancestorsOf(path).every((directory) => {
    const stats = lstatSync(onDisk(top, directory), { throwIfNoEntry: false })
    if (!stats) mkdirSync(onDisk(top, directory))
    return stats?.isDirectory() ?? true
  })
}

/** The target for a link's copy. One that led into its own checkout leads into the new one. */
function repointed(checkouts: Checkouts, path: TreePath, target: string): string {
  const from = pathFromText(checkouts.from)
  const place = resolve(from, dirname(path), target)
  if (!isInside(place, from)) return place
  // A target such as `../checkout/file` leaves and comes back, which shows under a made-up top.
  const leavesOnTheWay = resolve('/x', dirname(path), target) !== `/x${place.slice(from.length)}`
  return isAbsolute(target) || leavesOnTheWay
    ? pathFromText(checkouts.to) + place.slice(from.length)
    : target
}
