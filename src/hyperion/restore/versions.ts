// Restoring paths to different checkpoints at once, as the undoing of a turn's steps needs.
import { ancestorsOf, byPath, type TreePath } from '../../system/tree-path.js'
import { type Change, hasContent, sameEntry } from '../../worktree/files/entry.js'
import { Coverage } from '../../worktree/ignore/coverage.js'
import type { StatCache } from '../../worktree/status/stat-cache.js'
import type { Snapshot } from '../store/snapshot.js'

/** For each path, the snapshot that has the version to restore. */
export type Versions = ReadonlyMap<TreePath, Snapshot>

/** Extends `rules` to the files that only a version's own checkpoint covered. */
export function coveringVersions(rules: Coverage, versions: Versions): Coverage {
  const uncovered = [...versions]
    .filter(([path, version]) => hasContent(version.get(path)) && !rules.covers(path, false))
    .map(([path]) => path)
  if (uncovered.length === 0) return rules
  return new Coverage({ ...rules, forced: new Set([...rules.forced, ...uncovered]) })
}

/** Replaces those of `changes` that concern `versions` with the changes since each version. */
export function withVersions(
  changes: Change[],
  versions: Versions,
  statCache: StatCache,
): Change[] {
  if (versions.size === 0) return changes
  const merged = new Map(changes.map((change) => [change.path, change]))
  for (const [path, version] of versions) {
    const missingParents = ancestorsOf(path).filter(
      (above) =>
        version.get(path) && !versions.has(above) && statCache.get(above)?.kind !== 'directory',
    )
    for (const at of [...missingParents, path])
      merged.set(at, { path: at, before: version.get(at), after: statCache.get(at) })
  }
  return [...merged.values()].filter(({ before, after }) => !sameEntry(before, after)).sort(byPath)
}
