// The changes since a checkpoint, for people to read. Unlike a patch, it lists every kind of path.
import { pathText, type TreePath } from '../../system/tree-path.js'
import { asFile, type Change, type Entry, isUnreadable } from '../../worktree/files/entry.js'
import { readContent } from '../../worktree/files/read-entry.js'
import { compareWithWorktree, isUnprotected, summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import { reportInterrupted } from '../restore/interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'
import type { Snapshot } from '../store/snapshot.js'
import { hunks, isText, type Side } from '../patch/format.js'
import { ignoredPaths, savedSides, sideOnDisk } from '../patch/sides.js'

export interface DiffOptions extends Selector {
  /** A second checkpoint to compare with, instead of the worktree. */
  to?: string
}

export interface PathDiff {
  path: string
  /** Such as `file 644`, `symlink` or `directory 755`; null where the path is absent. */
  before: string | null
  after: string | null
  /** Why no lines are given, where there would be some. */
  omitted: 'binary' | 'ignored' | 'large' | 'unreadable' | 'backup missing' | null
  added: number
  removed: number
  /** Unified hunks. */
  lines: string[]
}

const LARGEST_SHOWN = 8 * 2 ** 20

export async function diff(
  hyperion: Hyperion,
  { to, ...selector }: DiffOptions = {},
): Promise<PathDiff[]> {
  reportInterrupted(hyperion)
  const { snapshot } = openCheckpoint(hyperion, selector)
  const other =
    to === undefined ? undefined : openCheckpoint(hyperion, { ...selector, id: to }).snapshot
  const changes = other
    ? snapshot.changesTo(other)
    : (await compareWithWorktree(hyperion, snapshot)).changes
  return diffChanges(hyperion, changes, other ? [snapshot, other] : [snapshot], !other)
}

/** No lines are given of a file that Git ignores now, or did at one of `snapshots`. */
export async function diffChanges(
  hyperion: Hyperion,
  changes: Change[],
  snapshots: Snapshot[],
  endsOnDisk = false,
): Promise<PathDiff[]> {
  const ignoredIn = snapshots.map((each) => ignoredPaths(hyperion, each))
  const saved = savedSides(hyperion)

  // What a call that is still open has written is in no checkpoint yet.
  const savedOrOnDisk = async (path: TreePath, entry: Entry): Promise<Side | undefined> => {
    const bytes =
      (await saved(entry))?.bytes ?? readContent(hyperion.repository.root, path, entry.oid)
    return bytes && { ...entry, bytes }
  }

  const linesOf = async (change: Change): Promise<string[] | PathDiff['omitted']> => {
    const { path } = change
    const [before, after] = [asFile(change.before), asFile(change.after)]
    if (isUnreadable(change)) return 'unreadable'
    if (isUnprotected(change)) return 'large'
    if (before?.oid === after?.oid) return []
    if (ignoredIn.some((isIgnored) => isIgnored(path))) return 'ignored'
    if (Math.max(before?.size ?? 0, after?.size ?? 0) > LARGEST_SHOWN) return 'large'
    const old = before && (await saved(before))
    const now =
      after && (endsOnDisk ? sideOnDisk(hyperion, path, after) : await savedOrOnDisk(path, after))
    if ((before && !old) || (after && !now)) return 'backup missing'
    return isText(old) && isText(now) ? hunks(old, now) : 'binary'
  }

  const listed = new Set(Object.values(summarize(changes)).flat())
  const diffs: PathDiff[] = []
  for (const change of changes) {
    const path = pathText(change.path)
    if (!listed.has(path) && !listed.has(`${path}/`) && !isUnprotected(change)) continue
    const found = await linesOf(change)
    const [lines, omitted] = Array.isArray(found) ? [found, null] : [[], found]
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length
    diffs.push({
      path,
      before: describe(change.before),
      after: describe(change.after),
      omitted,
      added: count('+'),
      removed: count('-'),
      lines,
    })
  }
  return diffs
}

function describe(entry: Entry | undefined): string | null {
  if (!entry) return null
  return entry.kind === 'symlink'
    ? 'symlink'
    : `${entry.kind === 'directory' ? 'directory' : 'file'} ${entry.mode.toString(8)}`
}
