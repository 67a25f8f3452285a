// Follows paths through the checkpoints, those of turns and steps included.
import { worktreePathOf } from '../../system/path-argument.js'
import { isWithin, ROOT, type TreePath } from '../../system/tree-path.js'
import { type Change, sameEntry } from '../../worktree/files/entry.js'
import { type Changes, summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import { unlessDamaged } from '../store/damage.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Store } from '../store/store.js'
import { withoutWrites } from './measure.js'

/** How the followed paths differ from the checkpoint before. */
export interface Version extends Changes {
  /** Whether no older checkpoint is left, so that what it lists as created was merely there. */
  isOldest: boolean
  /** The step that made the change. Null if it came about outside an agent's tool calls. */
  madeBy: { turn: string; prompt: string | null; tool: string | null; summary: string } | null
}

/** The checkpoints at which one of the paths had changed, newest first. A negative `limit` is all. */
export function versionsOf(
  { store, repository, cwd }: Hyperion,
  typed: string[],
  limit: number,
  session?: string,
): { row: CheckpointRow; version: Version }[] {
  const paths = typed.map((path) => worktreePathOf(repository.root, cwd, path))
  const wanted = new Set(store.checkpoints.newestFirst(-1, session, []).map(({ id }) => id))
  const rows = store.checkpoints.active().toReversed()
  const found: { row: CheckpointRow; version: Version }[] = []
  for (const [at, row] of rows.entries()) {
    if (found.length === limit) break
    if (!wanted.has(row.id)) continue
    const snapshot = unlessDamaged(() => store.snapshotOf(row))
    const older = rows[at + 1] && unlessDamaged(() => store.snapshotOf(rows[at + 1]!))
    const changes = (snapshot && unlessDamaged(() => changesAt(paths, older, snapshot))) ?? []
    if (changes.length === 0) continue
    const version = {
      ...summarize(changes),
      isOldest: !older,
      madeBy: makerOf(store, row, changes),
    }
    found.push({ row, version })
  }
  return found
}

function changesAt(paths: TreePath[], older: Snapshot | undefined, newer: Snapshot): Change[] {
  const isDirectory = (path: TreePath): boolean =>
    path === ROOT || [older, newer].some((each) => each?.get(path)?.kind === 'directory')
  if (older && paths.some(isDirectory))
    return older.changesTo(newer).filter(({ path }) => paths.some((top) => isWithin(path, top)))
  return paths
    .map((path) => ({ path, before: older?.get(path), after: newer.get(path) }))
    .filter(({ before, after }) => !sameEntry(before, after))
}

function makerOf(store: Store, { id }: CheckpointRow, changes: Change[]): Version['madeBy'] {
  const changed = new Set(changes.map(({ path }) => path))
  const step = store.steps
    .endingAt(id)
    .find(
      ({ record: { outcome } }) =>
        !outcome ||
        withoutWrites(outcome.changes, outcome.rewrites).some(({ path }) => changed.has(path)),
    )
  if (!step) return null
  const { turn, record } = step
  const prompt = store.checkpoints.byId(turn)!.label
  return { turn, prompt, tool: record.tool, summary: record.summary }
}
