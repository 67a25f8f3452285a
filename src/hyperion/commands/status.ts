import { lazy } from '../../system/lazy.js'
import { parentOf, pathText } from '../../system/tree-path.js'
import {
  type Change,
  type Entry,
  hasContent,
  isDotGit,
  isFile,
} from '../../worktree/files/entry.js'
import { lookAt } from '../../worktree/files/read-entry.js'
import { type JustRead, refreshTree } from '../capture/refresh.js'
import type { Hyperion } from '../context.js'
import { updateJournal } from '../journals.js'
import { reportInterrupted } from '../restore/interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'
import type { Snapshot } from '../store/snapshot.js'

/** Paths from the top of the tree. A directory, ending in `/`, is listed only if no file tells of it. */
export interface Changes {
  created: string[]
  modified: string[]
  deleted: string[]
}

export interface Status extends Changes {
  checkpointId: string
  /** Untracked files above the size limit that have changed. No rollback touches them. */
  unprotected: string[]
}

export interface Comparison {
  /** From the checkpoint to the tree. */
  changes: Change[]
  justRead: JustRead
}

export async function status(hyperion: Hyperion, selector: Selector = {}): Promise<Status> {
  const { snapshot } = openCheckpoint(hyperion, selector)
  const { changes } = await compareWithTree(hyperion, snapshot)
  const summary = summarize(changes)
  if (!reportInterrupted(hyperion)) recordDirty(hyperion, snapshot.id, summary)
  return { checkpointId: snapshot.id, ...summary, unprotected: unprotectedIn(changes) }
}

/** Judges coverage by the rules as they stood at the checkpoint. */
export async function compareWithTree(hyperion: Hyperion, snapshot: Snapshot): Promise<Comparison> {
  const { store, repository } = hyperion
  const justRead = await refreshTree(hyperion, store.coverageOf(snapshot))
  const { statCache } = hyperion.tree()
  const baseline = store.baselineOf(snapshot)
  const changes = await statCache.changesFrom(baseline)
  // A file that was covered stays covered, however large it has grown.
  const grown = changes.filter(
    ({ before, after }) => hasContent(before) && after?.kind === 'oversize',
  )
  for (const { path } of grown) {
    const seen = lookAt(repository.root, path)
    if (hasContent(seen)) statCache.set(path, seen)
  }
  return { changes: grown.length > 0 ? await statCache.changesFrom(baseline) : changes, justRead }
}

export function isUnprotected({ before, after }: Change): boolean {
  return before?.kind === 'oversize' || after?.kind === 'oversize'
}

export function unprotectedIn(changes: Change[]): string[] {
  return changes.filter(isUnprotected).map(({ path }) => pathText(path))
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

export function recordDirty(
  hyperion: Hyperion,
  id: string,
  { created, modified, deleted }: Changes,
): void {
  const dirty = { created: created.length, modified: modified.length, deleted: deleted.length }
  updateJournal(hyperion, id, { dirty })
}
