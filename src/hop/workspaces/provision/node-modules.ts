// Each worktree gets its own `node_modules`. Otherwise Node would find the root's in a parent
// folder, and with it the root's copy of a sibling package.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs'
import { digest } from '../../../system/digest.js'
import { unlessAbsent } from '../../../system/errors.js'
import { readIfPresent } from '../../../system/read-file.js'
import {
  ancestorsOf,
  childOf,
  nameOf,
  onDisk,
  parentOf,
  pathText,
  ROOT,
  type TreePath,
} from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { removeAll } from '../../checkout/files/folders.js'
import { makeScratchFolder } from '../../checkout/files/worktree.js'
import { copyPath } from '../copy.js'
import { NODE_LOCKFILES } from '../dependency-files.js'
import type { OpenWorktree } from '../pool/pooled-worktree.js'

/** A worktree to copy from: the root, or an attempt's workspace. */
export interface Source {
  root: string
  ignored: readonly TreePath[]
}

// What each package manager writes to say what it installed.
const INSTALL_RECORDS = [
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-integrity',
  '.yarn-state.yml',
]

export function moduleFolders({ ignored }: Source): TreePath[] {
  return ignored.filter((path) => nameOf(path) === 'node_modules')
}

/**
 * Copies each `node_modules`, from a source whose lockfile matches the worktree's if there is one.
 * Otherwise the first source is used, and a note is returned. The root is first in `sources`.
 */
export function copyNodeModules(open: OpenWorktree, sources: readonly Source[]): string[] {
  const { root } = open.repository
  const lockfileDigest = lockfileDigester()
  const notes: string[] = []
  for (const folder of new Set(sources.flatMap(moduleFolders))) {
    const parent = unlessAbsent(() => lstatSync(onDisk(root, parentOf(folder))))
    if (!parent?.isDirectory()) continue
    const having = sources.filter((source) => source.ignored.includes(folder))
    const hasSameLockfile = (each: Source): boolean =>
      lockfileDigest(each.root, folder) === lockfileDigest(root, folder)
    const matching = bestMatch(having, folder, hasSameLockfile)
    const source = matching ?? having[0]!
    if (!matching) {
      notes.push(
        `'${pathText(folder)}' was installed for another lock file; ` +
          "to install in each tree, run: git config hop.setup 'npm ci'",
      )
    }
    if (installDigest(source.root, folder) !== installDigest(root, folder))
      replace(open, source, folder)
  }
  return notes
}

/** Removes the folders that no source has, such as those that another attempt installed. */
export function dropNodeModules(
  open: OpenWorktree,
  folders: readonly TreePath[],
  sources: readonly Source[],
): void {
  const wanted = new Set(sources.flatMap(moduleFolders))
  for (const folder of folders) {
    if (nameOf(folder) === 'node_modules' && !wanted.has(folder)) {
      removeAll(onDisk(open.repository.root, folder))
    }
  }
}

/** Chooses the source. A matching lockfile is not enough, as it may be newer than the install. */
function bestMatch(
  having: Source[],
  folder: TreePath,
  hasSameLockfile: (source: Source) => boolean,
): Source | undefined {
  const [inRoot, inWorkspace] = having
  if (!inWorkspace) return having.find(hasSameLockfile)
  // A workspace's folder begins as a copy of the root's. While the two are equal, the root's
  // lockfile is the one that they were installed from.
  if (installDigest(inRoot!.root, folder) === installDigest(inWorkspace.root, folder)) {
    return hasSameLockfile(inRoot!) ? inRoot : undefined
  }
  const installedAt = ({ root }: Source): number =>
    Math.max(...INSTALL_RECORDS.map((name) => statPath(root, childOf(folder, name))?.mtimeMs ?? 0))
  return having.filter(hasSameLockfile).sort((a, b) => installedAt(b) - installedAt(a))[0]
}

/** Replaces a worktree's folder with a copy of the source's, which appears whole or not at all. */
function replace(open: OpenWorktree, source: Source, folder: TreePath): void {
  const { root } = open.repository
  const scratch = makeScratchFolder(open)
  try {
    const via = `${scratch}/new`
    mkdirSync(onDisk(via, parentOf(folder)), { recursive: true })
    copyPath({ from: source.root, to: root, via }, folder)
    try {
      renameSync(onDisk(root, folder), `${scratch}/old`)
    } catch {
      // The old folder is absent, or in a lower layer of overlayfs, which cannot rename it.
      removeAll(onDisk(root, folder))
    }
    renameSync(onDisk(via, folder), onDisk(root, folder))
  } finally {
    removeAll(scratch)
  }
}

/** A digest of a folder's packages. A copy has the same one until an install changes it. */
function installDigest(root: string, folder: TreePath): string | undefined {
  if (!existsSync(onDisk(root, folder))) return undefined
  const names = readdirSync(onDisk(root, folder), 'latin1').filter((name) => name[0] !== '.')
  return digest(names.sort().join('/'), ...contents(root, folder, INSTALL_RECORDS))
}

/** Returns a function that digests the lockfiles nearest above a folder, and remembers them. */
function lockfileDigester(): (root: string, folder: TreePath) => string {
  const known = new Map<string, string>()
  const inDirectory = (root: string, directory: TreePath): string => {
    const key = `${root}/${directory}`
    if (!known.has(key)) {
      const found = contents(root, directory, NODE_LOCKFILES)
      known.set(key, found.length > 0 ? digest(...found) : '')
    }
    return known.get(key)!
  }
  return (root, folder) =>
    [ROOT, ...ancestorsOf(folder)]
      .map((directory) => inDirectory(root, directory))
      .findLast(Boolean) ?? ''
}

function contents(root: string, directory: TreePath, names: string[]): Buffer[] {
  return names.flatMap((name) => readIfPresent(onDisk(root, childOf(directory, name))) ?? [])
}
