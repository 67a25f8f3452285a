// The parts of a worktree that a rollback can be narrowed to.
import { readIndex } from '../../git/index/index-reader.js'
import { CommandError, ConflictError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { ancestorsOf, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, sameEntry } from '../../worktree/files/entry.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'

export function namedPaths(hyperion: Hyperion, target: Snapshot, given: string[]): Scope {
  const { root, gitDir } = hyperion.repository
  const paths = new Set(given.map((typed) => worktreePathOf(root, hyperion.cwd, typed)))
  const has = (path: TreePath): boolean =>
    [ROOT, ...ancestorsOf(path), path].some((at) => paths.has(at))
  const isKnown = (path: TreePath): boolean =>
    path === ROOT ||
    Boolean(
      target.get(path) ??
      hyperion.worktree().statCache.get(path) ??
      target.index.holderOf(path).find(path),
    ) ||
    readIndex(gitDir).holdsAtOrUnder(path)
  const check = (): void => {
    const unknown = [...paths].filter((path) => !isKnown(path)).map(pathText)
    if (unknown.length === 0) return
    const message = `${quoteList(unknown)} is not covered by the checkpoint`
    throw new CommandError('unknown_path', message, {
      next: "see 'git hyperion status' for the paths that can be rolled back",
      data: { paths: unknown },
    })
  }
  return { hasFile: has, hasStaged: has, check }
}

/** What changed between two checkpoints. It refuses paths that have changed again since. */
export function changesUntil({ repository }: Hyperion, target: Snapshot, end: Snapshot): Scope {
  const changed = new Set(target.changesTo(end).map(({ path }) => path))
  const check: Scope['check'] = (chosen) => {
    const editedAgain = chosen
      .filter(({ path, after }) => !sameEntry(after, end.get(path)))
      .map(({ path }) => pathText(path))
    if (editedAgain.length === 0) return
    const message = `${quoteList(editedAgain)} changed again after ${end.id}`
    throw new ConflictError('edited_since', message, {
      next: `to undo those later edits too, run 'git hyperion rollback ${target.id} -- PATH…'`,
      data: { paths: editedAgain },
    })
  }
  const hasStaged = (path: TreePath): boolean =>
    readIndex(repository.gitDir).agreesAt(path, end.index.holderOf(path))
  return { hasFile: (path) => changed.has(path), hasStaged, check }
}

export function intersectScopes(a: Scope, b: Scope): Scope {
  return {
    ...a,
    hasFile: (path) => a.hasFile(path) && b.hasFile(path),
    hasStaged: (path) => a.hasStaged(path) && b.hasStaged(path),
    check: (chosen) => [a, b].forEach((scope) => scope.check?.(chosen)),
  }
}

/** The part of the worktree to restore. */
export interface Scope {
  hasFile(path: TreePath): boolean
  hasStaged(path: TreePath): boolean
  /** For a turn, which is undone whatever was committed since: the command that undoes it. */
  turnCommand?: string
  /** May refuse the changes that were chosen. */
  check?(chosen: Change[]): void
}
