// From a checkpoint's differences to the steps that undo them.
import { newId } from '../../system/ids.js'
import {
  ancestorsOf,
  childOf,
  isWithin,
  parentOf,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { type Change, type Entry, isDotGit, isUnreadable } from '../../worktree/files/entry.js'
import type { Move } from '../../worktree/rewrite/rewrite.js'
import type { StatCache } from '../../worktree/status/stat-cache.js'
import { isUnprotected } from '../changes.js'
import type { Left } from '../left-paths.js'

/** The chosen changes, with those of the directories that they need and of the paths in their way. */
export function withNeighbours(changes: Change[], isChosen: (path: TreePath) => boolean): Change[] {
  const chosen = changes.filter(({ path }) => isChosen(path))
  const needed = new Set(
    chosen.filter(({ before }) => before).flatMap(({ path }) => ancestorsOf(path)),
  )
  const becomeFiles = new Set(
    chosen.filter(({ before }) => before && before.kind !== 'directory').map(({ path }) => path),
  )
  // What is chosen in an unreadable directory may only seem to have changed.
  const hidesChosen = (change: Change): boolean =>
    isUnreadable(change) && chosen.some(({ path }) => isWithin(path, change.path))
  return changes.filter(
    (change) =>
      isChosen(change.path) ||
      (needed.has(change.path) && change.after?.kind !== 'directory') ||
      ancestorsOf(change.path).some((above) => becomeFiles.has(above)) ||
      hidesChosen(change),
  )
}

/** Takes out what is `left`, and the new directories that hold that or something uncovered. */
export function withoutOccupied(
  all: Change[],
  moves: Move[],
  statCache: StatCache,
  left: Left,
): Change[] {
  const changes = all.filter(({ path }) => !left.has(path))
  const created = changes.filter(({ before, after }) => !before && after?.kind === 'directory')
  if (created.length === 0) return changes
  const staying = [
    ...created.map(({ path }) => path).filter((path) => statCache.partlyCovered.has(path)),
    ...changes.filter(isUnprotected).map(({ path, after }) => (after ? parentOf(path) : ROOT)),
    ...[...left.keys()].filter((path) => statCache.get(path)).map(parentOf),
  ].filter((directory) => !moves.some((move) => isWithin(directory, move.path)))
  const occupied = new Set(staying.flatMap((directory) => [...ancestorsOf(directory), directory]))
  return changes.filter(({ path, before }) => before || !occupied.has(path))
}

/**
 * The steps that undo `changes`, the changes since the checkpoint, allowing for what `moves` do.
 */
export function stepsFor(changes: Change[], moves: Move[]): Change[] {
  const steps = changes.filter(isRestorable).map(({ path, before: wanted, after: found }) => {
    const move = moves.find((each) => isWithin(path, each.path))
    if (!move) return { path, before: found, after: wanted }
    // A repository is moved out before the steps run, so all that was saved there is made anew.
    if (move.direction === 'out') return { path, before: undefined, after: wanted }
    // A repository that returns brings its own files. It needs only its place cleared.
    const isInTheWay = path === move.path && found?.kind !== 'directory'
    return { path, before: isInTheWay ? found : undefined, after: undefined }
  })
  return steps.filter(({ before, after }) => before ?? after)
}

export function reverseMoves(moves: Move[]): Move[] {
  return moves.map((move) => ({ ...move, direction: move.direction === 'out' ? 'in' : 'out' }))
}

/**
 * A repository that has appeared is moved aside whole, since its history has no backup. `given` are
 * the moves that a redo takes back.
 */
export function movesFor(
  changes: Change[],
  mayMove: (directory: TreePath) => boolean,
  given: Move[] = [],
): Move[] {
  const repositories = changes.filter(({ path }) => isDotGit(path))
  if (repositories.length === 0) return given
  const appeared = new Set(
    changes
      .filter(({ before, after }) => after?.kind === 'directory' && before?.kind !== 'directory')
      .map(({ path }) => path),
  )
  const moves = [...given]
  const folderAside = newId('') as TreePath
  // Outer repositories first.
  for (const { path, after } of repositories.toSorted((a, b) => a.path.length - b.path.length)) {
    const directory = parentOf(path)
    const isTaken = moves.some((move) => isWithin(path, move.path))
    if (!after || !appeared.has(directory) || isTaken || !mayMove(directory)) continue
    moves.push({ direction: 'out', path: directory, parked: childOf(folderAside, directory) })
    // A repository that was merely renamed gets its `.git` back at the old path.
    const origin = repositories.find(
      (other) => isLostGitDir(other) && isSameGitDir(other.before, after),
    )
    if (origin)
      moves.push({ direction: 'in', path: origin.path, parked: childOf(folderAside, path) })
  }
  return moves
}

/** The nested repositories whose `.git` directory is gone, and that no move brings back. */
export function lostGitDirs(changes: Change[], moves: Move[]): TreePath[] {
  const returns = (path: TreePath): boolean =>
    moves.some((move) => move.direction === 'in' && isWithin(path, move.path))
  return changes
    .filter((change) => isLostGitDir(change) && !returns(change.path))
    .map(({ path }) => parentOf(path))
}

function isLostGitDir({ before, after }: Change): boolean {
  return before?.kind === 'gitdir' && !after
}

/** The `size` of a `.git` directory stands for its identity, which a rename keeps. */
function isSameGitDir(a: Entry | undefined, b: Entry): boolean {
  return a?.kind === b.kind && a.size === b.size
}

/** A nested `.git` is never replaced or removed. Only a submodule's lost `.git` file returns. */
function isRestorable(change: Change): boolean {
  if (isDotGit(change.path)) return change.before?.kind === 'gitfile' && !change.after
  return !isUnprotected(change)
}
