// A Git tree as a baseline for the stat cache.
import { type GitEntry, GitMode, sameGitEntry } from '../../git/objects/entry.js'
import type { Repository } from '../../git/repository/repository.js'
import { listTree } from '../../git/diff/tree-listing.js'
import { treeChanges } from '../../git/objects/trees.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from '../files/entry.js'
import type { Baseline } from './stat-cache.js'

export function baselineOf(repository: Repository, id: string): Baseline {
  return {
    id,
    same: (stored, cached) => sameGitEntry(asGitEntry(stored), asGitEntry(cached)),
    entries: async () => {
      const entries = new Map<TreePath, Entry>()
      for (const [path, entry] of await listTree(repository, id)) entries.set(path, asEntry(entry))
      return entries
    },
    entriesDifferingFrom: (older) =>
      treeChanges(repository, older, id).then(
        (changes) => new Map(changes.map(({ path, after }) => [path, after && asEntry(after)])),
        // The older tree may have been pruned.
        () => undefined,
      ),
  }
}

/** A gitlink stands in the baseline as a `gitdir` with an id, which nothing on disk equals. */
export function asEntry({ mode, oid }: GitEntry): Entry {
  const kind = mode === GitMode.gitlink ? 'gitdir' : mode === GitMode.symlink ? 'symlink' : 'file'
  return { kind, mode: mode & 0o777, oid, size: 0 }
}

export function asGitEntry(entry: Entry | undefined): GitEntry | undefined {
  if (!entry?.oid || entry.kind === 'gitfile') return undefined
  const { kind, oid } = entry
  if (kind === 'gitdir') return { mode: GitMode.gitlink, oid }
  if (kind === 'symlink') return { mode: GitMode.symlink, oid }
  return { mode: entry.mode & 0o100 ? GitMode.executable : GitMode.file, oid }
}
