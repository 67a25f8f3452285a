// Finds the changes that a rollback must leave as they are, so that it can undo all the others.
import { accessSync, constants, type Stats } from 'node:fs'
import { ifVisible } from '../../system/process-state.js'
import {
  ancestorsOf,
  isWithin,
  onDisk,
  parentOf,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { type Change, type Entry, hasContent } from '../../worktree/files/entry.js'
import { realDirectories, statPath } from '../../worktree/files/read-entry.js'
import type { Move } from '../../worktree/rewrite/rewrite.js'
import { isUnprotected } from '../changes.js'
import type { Hyperion } from '../context.js'
import { companionsOf, databasesAmong, mainFileOf } from '../databases.js'
import type { Left } from '../left-paths.js'
import { heldOpen } from './writers.js'

const STICKY = 0o1000

export interface Activity {
  /** Paths that changed during an earlier try. */
  disturbed: Set<TreePath>
  /** Paths that are known to keep changing. */
  changing: Set<TreePath>
}

/** `dropped` are the wanted paths that have lost their backups, which are named apart. */
export function findObstacles(
  hyperion: Hyperion,
  { chosen, dropped, moves }: { chosen: Change[]; dropped: Set<TreePath>; moves: Move[] },
  activity: Activity,
): Left {
  const { statCache } = hyperion.worktree()
  // A repository is moved whole, whatever it holds.
  const changes = chosen.filter(({ path }) => !moves.some((move) => isWithin(path, move.path)))
  const mayWrite = writeTest(hyperion.repository.root)
  const left: Left = new Map()
  for (const change of changes) {
    const { path, before, after } = change
    if (after?.kind === 'unreadable') left.set(path, statCache.get(path)!.problem!)
    else if (before?.kind === 'unreadable') left.set(path, 'not_saved')
    else if (!mayWrite(change)) left.set(path, 'not_writable')
  }
  const unrestorable = new Set([
    ...left.keys(),
    ...dropped,
    ...changes.filter(isUnprotected).map(({ path }) => path),
  ])
  const databases = databaseObstacles(hyperion, changes, unrestorable, activity)
  for (const { path } of changes) {
    const reason = databases.get(mainFileOf(path)) ?? (activity.changing.has(path) && 'changing')
    if (reason && !unrestorable.has(path)) left.set(path, reason)
  }
  if (left.size === 0) return left

  const holders = new Set([...left.keys()].flatMap(ancestorsOf))
  for (const { path, before, after } of changes) {
    const cannotBecomeFile = holders.has(path) && hasContent(before) && after?.kind === 'directory'
    if (cannotBecomeFile && !left.has(path)) left.set(path, 'holds_left_path')
    // Nothing can be restored below a file that stays where a directory was.
    const blocker = ancestorsOf(path).find((at) => left.has(at) && hasContent(statCache.get(at)))
    if (blocker) left.set(path, left.get(blocker)!)
  }
  return left
}

/** Moving a directory rewrites its `..`, and so needs leave to write both it and its parent. */
export function mayMove(root: string, directory: TreePath): boolean {
  const parent = parentOf(directory)
  // The rewrite opens up a read-only parent that is the user's own.
  const ownsParent = statPath(root, parent)?.uid === process.geteuid!()
  return isWritable(root, directory) && (ownsParent || isWritable(root, parent))
}

/** Restoring only some of a database's files, or doing so under its writer, would corrupt it. */
function databaseObstacles(
  { repository: { root }, worktree }: Hyperion,
  changes: Change[],
  unrestorable: Set<TreePath>,
  { disturbed, changing }: Activity,
): Left {
  const { statCache } = worktree()
  const obstacles: Left = new Map()
  const paths = changes.map(({ path }) => path)
  for (const database of databasesAmong(root, statCache, paths)) {
    const files = [database, ...companionsOf(database)]
    const isUncovered = (path: TreePath): boolean =>
      !hasContent(statCache.get(path)) && Boolean(ifVisible(() => statPath(root, path))?.size)
    const isBusy = files.some((path) => disturbed.has(path) || changing.has(path))
    if (isBusy || heldOpen(root, statCache, files).length > 0) obstacles.set(database, 'in_use')
    else if (files.some((path) => unrestorable.has(path) || isUncovered(path)))
      obstacles.set(database, 'partly_saved')
  }
  return obstacles
}

/** Makes a test of whether this user may undo a change. The rewrite opens up the user's own folders. */
function writeTest(root: string): (change: Change) => boolean {
  const directoryAt = realDirectories(root)
  const user = process.geteuid!()
  const isOurs = (stats: Stats | undefined): boolean => user === 0 || stats?.uid === user
  const isDirectory = (entry: Entry | undefined): boolean => entry?.kind === 'directory'
  return ({ path, before, after }) => {
    const needsChmod =
      isDirectory(after) && (isDirectory(before) || (after!.mode & 0o700) !== 0o700)
    if (needsChmod && !isOurs(directoryAt(path))) return false
    if (isDirectory(before) && isDirectory(after)) return true
    let parent = parentOf(path)
    while (parent !== ROOT && !directoryAt(parent)) parent = parentOf(parent)
    const stats = directoryAt(parent)!
    if (stats.uid === user) return true
    // A top folder that cannot be written is no bad path: it fails the whole command.
    if (parent !== ROOT && !isWritable(root, parent)) return false
    return !(stats.mode & STICKY) || !after || isOurs(statPath(root, path))
  }
}

function isWritable(root: string, path: TreePath): boolean {
  return ifVisible(() => accessSync(onDisk(root, path), constants.W_OK) ?? true) ?? false
}
