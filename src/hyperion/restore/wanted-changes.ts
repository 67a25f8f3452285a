// Brings the stat cache up to date, and picks the changes that a rollback or redo is asked to undo.
import { byPath, type TreePath } from '../../system/tree-path.js'
import { type Change, withoutHidden } from '../../worktree/files/entry.js'
import { changesSince, type JustRead, readGrownFiles, refreshWorktree } from '../changes.js'
import type { Hyperion } from '../context.js'
import { databasesAmong, mainFileOf } from '../databases.js'
import type { Snapshot } from '../store/snapshot.js'
import { withNeighbours } from './plan.js'
import type { Scope } from './scopes.js'
import type { UnlockedPaths } from './unlocked-paths.js'
import { coveringVersions, type Versions, withHiddenVersions, withVersions } from './versions.js'

export interface Wanted {
  target: Snapshot
  /** The paths to restore; by default, all. */
  scope?: Scope
  /** Paths that go back to something else than what `target` has. */
  versions?: Versions
}

interface Found {
  /** Every path at which the worktree differs from `target`, for the stat cache's baseline. */
  all: Change[]
  wanted: Change[]
  justRead: JustRead
}

export async function findWantedChanges(
  hyperion: Hyperion,
  request: Wanted,
  unlocked: UnlockedPaths,
): Promise<Found> {
  const { store, options, worktree } = hyperion
  const { target } = request
  const versions = withHiddenVersions(store, target, request.versions ?? new Map(), unlocked.list())
  const rules = coveringVersions(store.coverageOf(target), versions)
  const scan = options.scan || (options.scansIfCheap && worktree().isCheapToScan())
  const justRead = await refreshWorktree(hyperion, rules, scan)
  readGrownFiles(hyperion, withVersions([], versions, worktree().statCache))
  const all = await changesSince(hyperion, target)
  const wanted = withoutHidden(choose(hyperion, all, { ...request, versions }, unlocked))
  // An unlocked directory may hold more that is locked.
  if (unlocked.unlock(wanted)) return findWantedChanges(hyperion, request, unlocked)
  return { all, wanted, justRead }
}

function choose(
  { repository, worktree }: Hyperion,
  all: Change[],
  { target, scope, versions = new Map() }: Wanted,
  unlocked: UnlockedPaths,
): Change[] {
  const { statCache } = worktree()
  const differing = withVersions(all, versions, statCache).filter(({ path }) => !unlocked.has(path))
  // A path that was locked has changed, even if unlocking has given it just the mode that it had.
  const wereLocked = unlocked.list().map((path) => {
    const before = versions.has(path) ? versions.get(path) : target.get(path)
    return { path, before, after: statCache.get(path) }
  })
  const changes = [...differing, ...wereLocked].sort(byPath)
  if (!scope) return changes

  // What a locked directory hid goes back with that directory.
  const isNamed = (path: TreePath): boolean =>
    scope.hasFile(path) || unlocked.has(path) || unlocked.above(path).some(scope.hasFile)
  const named = changes.map(({ path }) => path).filter(isNamed)
  const databases = new Set(databasesAmong(repository.root, statCache, named))
  return withNeighbours(changes, (path) => isNamed(path) || databases.has(mainFileOf(path)))
}
