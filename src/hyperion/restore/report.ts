// What a rollback or redo did, and what it could not do.
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, isDotGit, sameEntry } from '../../worktree/files/entry.js'
import type { Move } from '../../worktree/rewrite/rewrite.js'
import { type Changes, summarize, unprotectedIn } from '../changes.js'
import type { Hyperion } from '../context.js'
import { mainFileOf, mayBeOfDatabase } from '../databases.js'
import { describeInstall, goneInstalls, outdatedInstalls, type StaleInstall } from '../installs.js'
import { describeLeft, type Left, type LeftPath, listLeft } from '../left-paths.js'
import { HOOK_SETTINGS } from '../settings.js'
import { unlessDamaged } from '../store/damage.js'
import type { Snapshot } from '../store/snapshot.js'
import { lostGitDirs } from './plan.js'
import type { Writers } from './writers.js'

/** `created`, `modified` and `deleted` are the changes that were undone. */
export interface Restored extends Changes {
  checkpointId: string
  /** The checkpoint that holds what was replaced. Null if nothing was, or in a dry run. */
  savedAs: string | null
  /** Paths whose index entries were put back. */
  staged: string[]
  /** Untracked files above the size limit that have changed, and were left as they are. */
  unprotected: string[]
  /** Large files whose backups were dropped for the store's size limit. They were left as they are. */
  dropped: string[]
  /** Repositories that had appeared, and where each now is. */
  movedAside: { path: string; to: string }[]
  /** Other paths that were left as they are. This field and those below are absent if empty. */
  left?: LeftPath[]
  /** Restored files that were being overwritten while they were saved. */
  torn?: string[]
  /** Files that a process has open for writing. */
  stillWritten?: string[]
  /** Installed dependencies that do not match the restored files. */
  staleInstalls?: StaleInstall[]
}

/** What a restore has decided to do. */
export interface Decided {
  target: Snapshot
  /** Whether some paths go back to other versions than the target's. */
  hasVersions: boolean
  changes: Change[]
  moves: Move[]
  indexPaths: TreePath[]
  dropped: TreePath[]
  left: Left
  writers: Writers | undefined
}

/** Also adds the warnings that go with the result. */
export function report(hyperion: Hyperion, decided: Decided, savedAs: string | null): Restored {
  const { target, moves, left, writers } = decided
  const changes = decided.changes.filter(({ path }) => !left.has(path))
  const aside = hyperion.store.asideFolder
  const remarks = {
    left: listLeft(left),
    torn: tornAmong(hyperion, decided, changes).map(pathText),
    stillWritten: writers?.paths.map(pathText) ?? [],
    staleInstalls: staleInstalls(hyperion, target, changes),
  }
  const restored: Restored = {
    checkpointId: target.id,
    savedAs,
    ...summarize(changes),
    staged: decided.indexPaths.map(pathText),
    unprotected: unprotectedIn(changes),
    dropped: decided.dropped.map(pathText),
    movedAside: moves
      .filter(({ direction, path }) => direction === 'out' && !isDotGit(path))
      .map(({ path, parked }) => ({ path: pathText(path), to: `${aside}/${pathText(parked)}` })),
    ...Object.fromEntries(Object.entries(remarks).filter(([, list]) => list.length > 0)),
  }
  const lost = changes.some(({ path }) => !isDotGit(path))
    ? lostGitDirs(changes, moves).map(pathText)
    : []
  const hookSettings = restored.created.filter((path) => HOOK_SETTINGS.includes(path))
  hyperion.warnings.push(
    ...about(
      restored.dropped,
      (names) =>
        `cannot restore ${names}: the backup was dropped to stay within hyperion.maxStoreSize`,
      Infinity,
    ),
    ...about(lost, (names) => `the '.git' of ${names} is gone; only files can be restored`),
    ...describeLeft(remarks.left, 'is left as it is'),
    ...about(
      remarks.torn,
      (names) =>
        `${names} was being written while it was saved, and may be torn; check it before use`,
    ),
    ...(writers ? [`${writers.description}; stop that, and roll back again`] : []),
    ...about(
      hookSettings,
      (names) =>
        `without ${names}, any agent hooks that it held no longer run; see 'git hyperion hooks status'`,
    ),
    ...remarks.staleInstalls.map(describeInstall),
  )
  return restored
}

function about(paths: string[], say: (names: string) => string, maxNames?: number): string[] {
  return paths.length > 0 ? [say(quoteList(paths, maxNames))] : []
}

function tornAmong(
  { store }: Hyperion,
  { target, hasVersions }: Decided,
  changes: Change[],
): TreePath[] {
  const sources = [target]
  // A version does not say which of the later checkpoints it is from.
  if (hasVersions && changes.some(({ path, before }) => mayBeOfDatabase(path, before))) {
    let row = store.checkpoints.byId(target.id)
    while ((row = row && store.checkpoints.nextActive(row)))
      sources.push(unlessDamaged(() => store.snapshotOf(row!)) ?? target)
  }
  const isRestoredFrom = (source: Snapshot, torn: TreePath): boolean => {
    const parts = changes.filter(({ path }) => path === torn || mainFileOf(path) === torn)
    return (
      parts.length > 0 && parts.every(({ path, before }) => sameEntry(before, source.get(path)))
    )
  }
  const torn = sources.flatMap(
    (source) => source.manifest.torn?.filter((path) => isRestoredFrom(source, path)) ?? [],
  )
  return [...new Set(torn)].sort()
}

function staleInstalls(
  { repository, store }: Hyperion,
  target: Snapshot,
  changes: Change[],
): StaleInstall[] {
  const savedAt = (): number => Date.parse(store.checkpoints.byId(target.id)!.createdAt)
  return [
    ...outdatedInstalls(
      repository.root,
      changes.map(({ path }) => path),
      savedAt,
    ),
    ...goneInstalls(repository.root, target.manifest.installs ?? []),
  ]
}
