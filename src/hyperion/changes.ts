// What differs between a checkpoint and the worktree.
import { lazy } from '../system/lazy.js'
import { parentOf, pathText } from '../system/tree-path.js'
import {
  type Change,
  type Entry,
  hasContent,
  isDotGit,
  isFile,
  isUnreadable,
  withoutHidden,
} from '../worktree/files/entry.js'
import { orUnreadable, readPath } from '../worktree/files/read-entry.js'
import type { Coverage, CoverageSettings } from '../worktree/ignore/coverage.js'
import { watchedWorktrees } from '../worktree/status/working-tree-pool.js'
import type { Hyperion } from './context.js'
import { updateJournal } from './journals.js'
import { warnOfMissedWrites } from './missed-writes.js'
import { LARGEST_WHOLE } from './store/contents.js'
import type { Snapshot } from './store/snapshot.js'

/** Paths from the top. A directory ends in `/`, and is listed only if nothing in it is. */
export interface Changes {
  created: string[]
  modified: string[]
  deleted: string[]
}

/** The changes from a checkpoint to the worktree, in the paths that the checkpoint covers. */
export async function compareWithWorktree(
  hyperion: Hyperion,
  snapshot: Snapshot,
): Promise<{ changes: Change[]; justRead: JustRead }> {
  const justRead = await refreshWorktree(hyperion, hyperion.store.coverageOf(snapshot))
  const changes = withoutHidden(await changesSince(hyperion, snapshot))
  warnOfMissedWrites(hyperion, changes)
  return { changes, justRead }
}

/** The changes from a snapshot to the stat cache, which must have been refreshed. */
export async function changesSince(hyperion: Hyperion, snapshot: Snapshot): Promise<Change[]> {
  const { statCache } = hyperion.worktree()
  const baseline = hyperion.store.baselineOf(snapshot)
  const changes = await statCache.changesFrom(baseline)
  return readGrownFiles(hyperion, changes) ? statCache.changesFrom(baseline) : changes
}

/** A file that was covered stays covered, however large it has grown. Returns whether any has. */
export function readGrownFiles(
  { store: { format }, repository: { root }, worktree }: Hyperion,
  changes: Change[],
): boolean {
  const grown = changes.filter(
    ({ before, after }) => hasContent(before) && after?.kind === 'oversize',
  )
  for (const { path } of grown) {
    const seen = orUnreadable(root, path, () => readPath(root, path, { format }))
    if (seen?.oid) worktree().statCache.set(path, seen)
  }
  return grown.length > 0
}

/** A change is unprotected if either side has no backup, being too large or unreadable. */
export function isUnprotected(change: Change): boolean {
  return isOversize(change) || isUnreadable(change)
}

function isOversize({ before, after }: Change): boolean {
  return before?.kind === 'oversize' || after?.kind === 'oversize'
}

export function unprotectedIn(changes: Change[]): string[] {
  return changes.filter(isOversize).map(({ path }) => pathText(path))
}

export function summarize(changes: Change[]): Changes {
  const summary: Changes = { created: [], modified: [], deleted: [] }
  const parents = lazy(
    () => new Set(changes.filter(({ path }) => !isDotGit(path)).map(({ path }) => parentOf(path))),
  )
  for (const change of changes.filter((each) => !isUnprotected(each))) {
    const asFile = outcomeOf(change, isFile)
    const asDirectory = outcomeOf(change, (entry) => entry?.kind === 'directory')
    // That a directory came or went goes without saying, if something in it is listed.
    if (asFile) summary[asFile].push(pathText(change.path))
    else if (asDirectory === 'modified' || (asDirectory && !parents().has(change.path)))
      summary[asDirectory].push(`${pathText(change.path)}/`)
  }
  return summary
}

/** What became of a path, counting only entries of one sort. */
function outcomeOf(
  { before, after }: Change,
  counts: (entry: Entry | undefined) => boolean,
): keyof Changes | undefined {
  if (counts(before)) return counts(after) ? 'modified' : 'deleted'
  return counts(after) ? 'created' : undefined
}

/** Updates the journal's `dirty` field, which gives the counts as of the last status or patch. */
export function recordDirty(hyperion: Hyperion, id: string, changes: Changes): void {
  const { created, modified, deleted } = changes
  const dirty = { created: created.length, modified: modified.length, deleted: deleted.length }
  updateJournal(hyperion, id, { dirty })
}

/** The bytes of the small files that a refresh read, by id. */
export type JustRead = Map<string, Buffer>

export async function refreshWorktree(
  hyperion: Hyperion,
  rules: Coverage | CoverageSettings,
  scan = hyperion.options.scan,
): Promise<JustRead> {
  const justRead: JustRead = new Map()
  const onContent = (oid: string, bytes: Buffer): unknown =>
    bytes.length <= LARGEST_WHOLE && justRead.set(oid, bytes)
  await hyperion.worktree().refresh({ rules, scan, onContent })
  return justRead
}

/** Also looks for writes that the watcher missed: at once if that is cheap, or else afterwards. */
export async function refreshAfterTurn(
  hyperion: Hyperion,
  rules: CoverageSettings,
): Promise<JustRead> {
  const worktree = hyperion.worktree()
  const justRead = await refreshWorktree(
    hyperion,
    rules,
    hyperion.options.scan || worktree.isCheapToScan(),
  )
  watchedWorktrees.scanSoon(worktree)
  return justRead
}
