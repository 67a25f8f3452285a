// Takes files out of pooled worktrees. A workspace's go to the trash; those of a check are deleted.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { join } from 'node:path'
import { STATE_FOLDERS } from '../../../git/repository/discovery.js'
import { unlessAbsent } from '../../../system/errors.js'
import { newId } from '../../../system/ids.js'
import { DAY_MS } from '../../../system/time.js'
import {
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
import { copiedPaths, type PooledWorktree } from '../../store/worktrees.js'
import { belongsToAnother, pathOf } from './pooled-worktree.js'

const KEPT_FOR_MS = 7 * DAY_MS
const DEFAULT_KEEP = ['**/node_modules/**', '**/.venv/**']

/** Takes paths out of a worktree, with the directories that they leave empty. */
export function setAside(
  project: Project,
  row: PooledWorktree,
  paths: readonly TreePath[],
  label?: string,
): void {
  if (paths.length === 0) return
  const root = pathOf(project, row)
  const bin = row.kind === 'workspace' ? newBin(project, row, label) : undefined
  for (const path of paths) {
    if (bin) {
      mkdirSync(onDisk(bin, parentOf(path)), { recursive: true })
      // A directory must be writable to be moved, since its `..` entry changes.
      const stats = statPath(root, path)
      if (stats?.isDirectory()) chmodSync(onDisk(root, path), stats.mode | 0o200)
      unlessAbsent(() => renameSync(onDisk(root, path), onDisk(bin, path)))
    } else {
      removeAll(onDisk(root, path))
    }
    pruneEmpty(root, parentOf(path))
  }
}

/** Moves a whole worktree to the trash, for when nobody can tell what it holds. */
export function trashWhole(project: Project, row: PooledWorktree): string | undefined {
  const root = pathOf(project, row)
  if (!existsSync(root) || belongsToAnother(project, row)) return undefined
  const bin = newBin(project, row)
  renameSync(root, bin)
  // Its link to the repository is about to lead nowhere.
  if (statPath(bin, '.git' as TreePath)?.isFile()) rmSync(join(bin, '.git'))
  return bin
}

/** Those of a worktree's ignored paths that `hop.keep` does not cover. */
export async function disposableIgnored(
  project: Project,
  row: PooledWorktree,
  ignored: readonly TreePath[],
): Promise<TreePath[]> {
  const root = pathOf(project, row)
  // The next attempt must not be able to roll back to this one's checkpoints.
  const stores = STATE_FOLDERS.map(pathFromText).filter((name) => statPath(root, name))
  if (ignored.length === 0) return stores
  const { default: picomatch } = await import('picomatch')
  const patterns = (project.config.all('hop.keep') ?? DEFAULT_KEEP).filter(Boolean)
  const isKept = picomatch(patterns, { dot: true })

  const within = (path: TreePath): TreePath[] => {
    if (isKept(pathText(path))) return []
    const children = childrenOf(root, path)
    const going = children.flatMap(within)
    return children.every((child, index) => going[index] === child) ? [path] : going
  }
  return [...stores, ...ignored.flatMap(within)]
}

export function parkedLabel(attemptId: string): string {
  return `${attemptId}-parked`
}

/** Puts back what was set aside when the attempt was parked, over fresh copies of the root's. */
export function restoreFromTrash(project: Project, row: PooledWorktree, attemptId: string): void {
  const root = pathOf(project, row)
  const copies = new Set(copiedPaths(row))
  const restore = (bin: string, path: TreePath): void => {
    const there = lstatSync(onDisk(root, path), { throwIfNoEntry: false })
    const isCopy = copies.has(path) && there?.isFile() && statPath(bin, path)?.isFile()
    if (!there || isCopy) renameSync(onDisk(bin, path), onDisk(root, path))
    else if (there.isDirectory()) for (const child of childrenOf(bin, path)) restore(bin, child)
  }
  const newest = binsIn(project, row.home).findLast((bin) => bin.includes(parkedLabel(attemptId)))
  if (newest) restore(newest, ROOT)
}

/** Deletes what has been there for seven days and waits for none of `parked`. Returns its folders. */
export function emptyOldTrash(project: Project, home: string | null, parked: string[]): string[] {
  const old = binsIn(project, home).filter((bin) => {
    const thrownAt = Number(bin.slice(bin.lastIndexOf('/') + 1).split('-')[0])
    return (
      thrownAt < Date.now() - KEPT_FOR_MS && !parked.some((id) => bin.includes(parkedLabel(id)))
    )
  })
  old.forEach(removeAll)
  return old
}

function newBin(
  project: Project,
  { home, attemptId, name }: PooledWorktree,
  label = attemptId ?? name,
): string {
  const bin = join(home ?? project.folder, 'trash', newId(`${Date.now()}-${label}-`))
  mkdirSync(bin, { recursive: true })
  return bin
}

/** Oldest first. */
function binsIn(project: Project, home: string | null): string[] {
  const trash = join(home ?? project.folder, 'trash')
  return (unlessAbsent(() => readdirSync(trash)) ?? []).sort().map((name) => join(trash, name))
}
