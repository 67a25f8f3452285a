// Takes files out of pooled worktrees. A check's are deleted. A workspace's are set aside in a bin:
// a folder in the trash, named for the time and the attempt.
import { chmodSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { STATE_FOLDERS } from '../../../git/repository/discovery.js'
import { syncFileSystem, TEMPORARY_SUFFIX } from '../../../system/durable.js'
import { errorCode, unlessAbsent } from '../../../system/errors.js'
import { pathsIn } from '../../../system/folder.js'
import { newId } from '../../../system/ids.js'
import { lazy } from '../../../system/lazy.js'
import { moveDurably } from '../../../system/move.js'
import { DAY_MS } from '../../../system/time.js'
import {
  childOf,
  nameOf,
  onDisk,
  parentOf,
  pathFromText,
  pathText,
  ROOT,
  type TreePath,
} from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { childrenOf, pruneEmpty, removeAll } from '../../checkout/files/folders.js'
import type { Project } from '../../project.js'
import { isUnfinished } from '../../store/attempts.js'
import { copiedPaths, type PooledWorktree } from '../../store/worktrees.js'
import { copyPath } from '../copy.js'
import { packageFolderOf } from '../dependency-files.js'
import { folderOfHome } from './home-folder.js'
import { belongsToAnotherClone } from './ownership.js'
import { gitDirOf, pathOf } from './pooled-worktree.js'

const KEPT_FOR_MS = 7 * DAY_MS

/** Hyperion's records for a worktree are in its Git folder. In a bin, they are here. */
const CHECKPOINTS_IN_BIN = '.git/hyperion'

/**
 * Clears a worktree for its next user. It sets aside `paths`, the ignored files that `hop.keep`
 * does not cover, and Hyperion's checkpoints, which the next attempt must not be able to restore.
 */
export async function clearOut(
  project: Project,
  row: PooledWorktree,
  { paths = [], ignored }: { paths?: readonly TreePath[]; ignored: readonly TreePath[] },
  label?: string,
): Promise<void> {
  const bin = lazy(() => newBin(project, row, label))
  setAside(project, row, [...paths, ...(await disposableIgnored(project, row, ignored))], bin)
  setCheckpointsAside(project, row, bin)
}

/** Takes paths out of a worktree, with the directories that they leave empty. */
export function setAside(
  project: Project,
  row: PooledWorktree,
  paths: readonly TreePath[],
  openBin = (): string => newBin(project, row),
): void {
  if (paths.length === 0) return
  const top = pathOf(project, row)
  const bin = row.kind === 'workspace' ? openBin() : undefined
  for (const path of paths) {
    if (bin) {
      mkdirSync(onDisk(bin, parentOf(path)), { recursive: true })
      // A directory must be writable to be moved, since its `..` entry changes.
      const stats = statPath(top, path)
      if (stats?.isDirectory()) chmodSync(onDisk(top, path), stats.mode | 0o200)
      unlessAbsent(() => moveTo(bin, top, path))
    } else {
      removeAll(onDisk(top, path))
    }
    pruneEmpty(top, parentOf(path))
  }
}

function moveTo(bin: string, top: string, path: TreePath): void {
  try {
    renameSync(onDisk(top, path), onDisk(bin, path))
  } catch (error) {
    // overlayfs cannot rename a directory of a lower layer, such as one in a container's image.
    if (errorCode(error) !== 'EXDEV') throw error
    copyPath({ from: top, to: top, via: bin }, path)
    syncFileSystem(bin)
    removeAll(onDisk(top, path))
  }
}

/** Moves a whole worktree to the trash, for when nobody can tell what it holds. */
export function trashWhole(
  project: Project,
  row: PooledWorktree,
  { keepsCheckpoints = false } = {},
): string | undefined {
  const top = pathOf(project, row)
  if (!existsSync(top) || belongsToAnotherClone(project, row)) return undefined
  // The bin is named for the worktree, not its attempt, so that `gc --all` keeps it for seven days.
  const bin = newBin(project, row, row.name)
  moveDurably(top, bin)
  // The worktree's link to the repository is about to lead nowhere.
  if (statPath(bin, '.git' as TreePath)?.isFile()) rmSync(join(bin, '.git'))
  if (!keepsCheckpoints) setCheckpointsAside(project, row, () => bin)
  return bin
}

function setCheckpointsAside(project: Project, row: PooledWorktree, openBin: () => string): void {
  const records = join(gitDirOf(project, row), 'hyperion')
  if (!existsSync(records)) return
  if (row.kind !== 'workspace') return removeAll(records)
  const to = join(openBin(), CHECKPOINTS_IN_BIN)
  mkdirSync(dirname(to), { recursive: true })
  moveDurably(records, to)
}

/** Those of a worktree's ignored paths that `hop.keep` does not cover. */
async function disposableIgnored(
  project: Project,
  row: PooledWorktree,
  ignored: readonly TreePath[],
): Promise<TreePath[]> {
  const top = pathOf(project, row)

  const stores = STATE_FOLDERS.map(pathFromText).filter((name) => statPath(top, name))
  const patterns = project.config.all('hop.keep')
  if (!patterns) return [...stores, ...ignored.filter((path) => !isKeptByDefault(top, path))]
  if (ignored.length === 0) return stores
  const { default: picomatch } = await import('picomatch')
  const isKept = picomatch(patterns.filter(Boolean), { dot: true })

  const within = (path: TreePath): TreePath[] => {
    if (isKept(pathText(path))) return []
    const children = childrenOf(top, path)
    const going = children.flatMap(within)
    // A directory that keeps nothing goes as a whole.
    return children.every((child, index) => going[index] === child) ? [path] : going
  }
  return [...stores, ...ignored.flatMap(within)]
}

/** Installed packages, which are verified before their next use, and Cargo's build cache. */
function isKeptByDefault(top: string, path: TreePath): boolean {
  // Other tools have a `target` too, and not all of them notice that a source file has gone.
  const isCargos = nameOf(path) === 'target' && statPath(top, childOf(parentOf(path), 'Cargo.toml'))
  return !!isCargos || packageFolderOf(path) !== undefined
}

export function parkedLabel(attemptId: string): string {
  return `${attemptId}-parked`
}

/** Puts back what was set aside when the attempt was parked, over fresh copies of the root's. */
export function restoreFromTrash(project: Project, row: PooledWorktree, attemptId: string): void {
  const top = pathOf(project, row)
  const copies = new Set(copiedPaths(row))
  const restore = (bin: string, path: TreePath): void => {
    const there = lstatSync(onDisk(top, path), { throwIfNoEntry: false })
    const isCopy = copies.has(path) && there?.isFile() && statPath(bin, path)?.isFile()
    if (!there || isCopy) renameSync(onDisk(bin, path), onDisk(top, path))
    else if (there.isDirectory()) for (const child of childrenOf(bin, path)) restore(bin, child)
  }
  const homes = new Set([row.home, null, ...project.worktrees.formerHomes()])
  const [newest] = [...homes]
    .flatMap((home) => binsIn(project, home))
    .filter((bin) => basename(bin).includes(parkedLabel(attemptId)))
    // A move between mounts that failed leaves part of a copy, while the bin itself is whole.
    .filter((bin) => !bin.endsWith(TEMPORARY_SUFFIX))
    .sort((a, b) => trashedAt(b) - trashedAt(a))
  if (!newest) return
  // A bin in another home may be on another mount, or belong to the clone that this is a copy of.
  const isInOwnHome = dirname(dirname(newest)) === folderOfHome(project, row.home)
  const bin = isInOwnHome ? newest : newBin(project, row, attemptId)
  if (!isInOwnHome)
    for (const path of childrenOf(newest, ROOT)) copyPath({ from: newest, to: bin }, path)
  restore(bin, ROOT)
  const checkpoints = join(bin, CHECKPOINTS_IN_BIN)
  if (existsSync(checkpoints)) moveDurably(checkpoints, join(gitDirOf(project, row), 'hyperion'))
}

/**
 * Deletes the bins that are seven days old, or with `all`, every bin of a finished attempt. Those of
 * an unfinished attempt stay, and so do those of an attempt that this clone does not know.
 */
export function emptyTrash(project: Project, home: string | null, all: boolean): string[] {
  const due = binsIn(project, home).filter((bin) => {
    const attemptId = /-(AT_\w+)-/.exec(basename(bin))?.[1]
    const [attempt] = attemptId ? project.attempts.startingWith(attemptId) : []
    if (attemptId && (!attempt || isUnfinished(attempt))) return false
    return (all && attempt) || trashedAt(bin) < Date.now() - KEPT_FOR_MS
  })
  due.forEach(removeAll)
  return due
}

function trashedAt(bin: string): number {
  return Number(basename(bin).split('-')[0])
}

function newBin(
  project: Project,
  { home, attemptId, name }: PooledWorktree,
  label = attemptId ?? name,
): string {
  const bin = join(folderOfHome(project, home), 'trash', newId(`${Date.now()}-${label}-`))
  mkdirSync(bin, { recursive: true })
  return bin
}

export function binsIn(project: Project, home: string | null): string[] {
  return pathsIn(join(folderOfHome(project, home), 'trash'))
}
