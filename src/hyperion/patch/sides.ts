// The bytes on either side of a change, and which changes must not be shown.
import { readIndex } from '../../git/index/index-reader.js'
import { matchesId } from '../../git/repository/object-format.js'
import { RaceError } from '../../system/errors.js'
import { ancestorsOf, pathText, ROOT, type TreePath } from '../../system/tree-path.js'
import type { Entry } from '../../worktree/files/entry.js'
import { readContent } from '../../worktree/files/read-entry.js'
import { Coverage } from '../../worktree/ignore/coverage.js'
import {
  readDirectoryRules,
  withTodaysExcludes,
} from '../../worktree/status/ignore-rules-on-disk.js'
import type { Hyperion } from '../context.js'
import { backupReader } from '../restore/backups.js'
import { piecesOf } from '../store/contents.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Side } from './format.js'

/** Makes a reader of backups, which gives undefined for one that is missing or damaged. */
export function savedSides(hyperion: Hyperion): (entry: Entry) => Promise<Side | undefined> {
  const read = backupReader(hyperion)
  return async (entry) => {
    const backup = await read(entry)
    const bytes = backup && Buffer.concat([...piecesOf(backup)])
    return bytes && matchesId(entry.oid, 'blob', bytes) ? { ...entry, bytes } : undefined
  }
}

export function sideOnDisk({ repository }: Hyperion, path: TreePath, entry: Entry): Side {
  const bytes = readContent(repository.root, path, entry.oid)
  if (bytes) return { ...entry, bytes }
  throw new RaceError('file_busy', `'${pathText(path)}' changed while it was being read`, {
    next: 'run the command again',
  })
}

/** Whether Git ignores a path, by the rules of the checkpoint or by today's. Such files hold secrets. */
export function ignoredPaths(
  { store, repository }: Hyperion,
  snapshot: Snapshot,
): (path: TreePath) => boolean {
  const { settings, ...saved } = store.coverageOf(snapshot)
  const gitsOwn = { ...saved, settings: { ...settings, track: [], skip: [] } }
  const then = new Coverage(gitsOwn)
  const now = new Coverage({ ...saved, settings: withTodaysExcludes(gitsOwn.settings) })
  const alreadyRead = new Set<TreePath>()
  return (path) => {
    for (const directory of [ROOT, ...ancestorsOf(path)]) {
      if (!alreadyRead.has(directory)) readDirectoryRules(now, repository, directory)
      alreadyRead.add(directory)
    }
    if (then.forced.has(path) || snapshot.index.holderOf(path).find(path)) return false
    // Staging a secret since, as `git add -A` does once its rule is gone, does not make it public.
    if (then.excludes(path, false)) return true
    return now.excludes(path, false) && !readIndex(repository.gitDir).find(path)
  }
}
