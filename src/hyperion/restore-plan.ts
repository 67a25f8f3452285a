// From a checkpoint's differences to the steps that undo them.
import { newId } from '../system/ids.js'
import { ancestorsOf, childOf, isWithin, parentOf, type TreePath } from '../system/tree-path.js'
import type { Change } from '../worktree/entry.js'
import type { Move } from '../worktree/rewrite.js'
import { isUnprotected } from './status.js'

export interface RestorePlan {
  steps: Change[]
  moves: Move[]
}

/** The chosen changes, and the others that stand in their way or that they need. */
export function withNeighbours(changes: Change[], isChosen: (path: TreePath) => boolean): Change[] {
  const chosen = changes.filter(({ path }) => isChosen(path))
  const needed = new Set(
    chosen.filter(({ before }) => before).flatMap(({ path }) => ancestorsOf(path)),
  )
  const becomeFiles = new Set(
    chosen.filter(({ before }) => before && before.kind !== 'directory').map(({ path }) => path),
  )
  return changes.filter(
    ({ path, after }) =>
      isChosen(path) ||
      (needed.has(path) && after?.kind !== 'directory') ||
      ancestorsOf(path).some((above) => becomeFiles.has(above)),
  )
}

/** `changes` lead from the checkpoint to the tree. `moves` are those of a redo, which are given. */
export function planRestore(changes: Change[], given: Move[] = []): RestorePlan {
  const moves = [...given, ...movesFor(changes, given)]
  const isMoved = (path: TreePath): boolean =>
    moves.some((move) =>
      move.direction === 'in' ? isWithin(path, move.path) : isWithin(parentOf(path), move.path),
    )
  const leaves = new Set(
    moves.filter(({ direction }) => direction === 'out').map(({ path }) => path),
  )
  const unprotected = new Set(changes.filter(isUnprotected).map(({ path }) => path))
  const steps = changes
    .filter(({ path }) => !unprotected.has(path) && !isMoved(path))
    // Nothing of a repository's own is ever replaced. Only a submodule's lost `.git` file returns.
    .filter(
      ({ path, before, after }) =>
        !path.endsWith('/.git') || (before?.kind === 'gitfile' && !after),
    )
    .map(({ path, before, after }) => ({
      path,
      before: leaves.has(path) ? undefined : after,
      after: before,
    }))
    .filter(({ before, after }) => before ?? after)
  const replaced = changes
    .filter(
      ({ path, after }) =>
        moves.some((move) => move.direction === 'in' && move.path === path) &&
        after &&
        after.kind !== 'directory' &&
        !unprotected.has(path) &&
        !path.endsWith('/.git'),
    )
    .map(({ path, after }) => ({ path, before: after, after: undefined }))
  return { steps: [...steps, ...replaced], moves }
}

export function reverseMoves(moves: Move[]): Move[] {
  return moves.map((move) => ({ ...move, direction: move.direction === 'out' ? 'in' : 'out' }))
}

/** A repository that has appeared is moved aside whole, since its history has no backup. */
function movesFor(changes: Change[], given: Move[]): Move[] {
  const repositories = changes.filter(({ path }) => path.endsWith('/.git'))
  if (repositories.length === 0) return []
  const appeared = new Set(
    changes
      .filter(({ before, after }) => after?.kind === 'directory' && before?.kind !== 'directory')
      .map(({ path }) => path),
  )
  const moves: Move[] = []
  const shelf = newId('') as TreePath
  // Outer repositories first.
  for (const { path, after } of repositories.toSorted((a, b) => a.path.length - b.path.length)) {
    const directory = parentOf(path)
    const isTaken = [...given, ...moves].some((move) => isWithin(path, move.path))
    if (!after || !appeared.has(directory) || isTaken) continue
    moves.push({ direction: 'out', path: directory, parked: childOf(shelf, directory) })
    // One that was merely renamed gets its history back.
    const origin = repositories.find(
      (other) =>
        !other.after &&
        other.before?.kind === 'gitdir' &&
        after.kind === 'gitdir' &&
        other.before.size === after.size,
    )
    if (origin) moves.push({ direction: 'in', path: origin.path, parked: childOf(shelf, path) })
  }
  return moves
}
