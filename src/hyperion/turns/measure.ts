// What changed while a step ran. A broken ref or an unreadable folder is passed over, since it must
// not keep a call's files from being recorded.
import { readIndex } from '../../git/index/index-reader.js'
import type { IndexFile } from '../../git/index/index-file.js'
import { ifVisible } from '../../system/process-state.js'
import { statStamp } from '../../system/read-file.js'
import { ancestorsOf, onDisk, type TreePath } from '../../system/tree-path.js'
import { type Change, sameEntry, withoutStat } from '../../worktree/files/entry.js'
import { readRewriteLog } from '../../worktree/rewrite/rewrite-log.js'
import { compareWithWorktree } from '../changes.js'
import type { Hyperion } from '../context.js'
import { unlessDamaged } from '../store/damage.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Opening, Outcome, StepRecord, StepRow } from '../store/steps.js'
import { readRefs, refChangesSince } from './refs.js'

export type MeasuredStep = StepRow & Outcome

/** A step with its outcome. One that is still open is measured up to `end`, or to the worktree. */
export async function measured(
  hyperion: Hyperion,
  step: StepRow,
  end?: Snapshot,
): Promise<MeasuredStep> {
  if (step.record.outcome) return { ...step, ...step.record.outcome }
  const before = startOf(hyperion, step) ?? hyperion.store.snapshotOf({ id: step.turn })
  // If the checkpoint after it was discarded, all that came later may be the step's.
  const recorded = snapshotIfWhole(hyperion, step.after)
  const after = recorded ?? end
  const changes = after
    ? before.changesTo(after)
    : (await compareWithWorktree(hyperion, before)).changes
  const isEndKnown = recorded ? step.isEndKnown : 0
  return { ...step, isEndKnown, ...outcomeOf(hyperion, step, before, changes, after) }
}

/** How things stand that a call may change, and that the checkpoint before it does not hold. */
export function openingOf(
  hyperion: Hyperion,
  { paths }: StepRecord,
  before: Snapshot,
): Pick<Opening, 'refs' | 'uncovered'> {
  if (!paths) return { refs: ifVisible(() => readRefs(hyperion.repository)), uncovered: [] }
  const absent = paths.filter((path) => !before.get(path))
  return { uncovered: absent.map((path) => [path, stampOf(hyperion, path)]) }
}

/** The step, ended at the checkpoint that was just taken. */
export function closedAt(
  hyperion: Hyperion,
  step: StepRow,
  end: Snapshot,
  { at, isEndKnown }: { at: number; isEndKnown: boolean },
): StepRow {
  const before = startOf(hyperion, step)
  const measure = (from: Snapshot): Outcome =>
    outcomeOf(hyperion, step, from, from.changesTo(end), end)
  // A damaged checkpoint must not keep the session's later turns from being recorded.
  const outcome = (before && unlessDamaged(() => measure(before))) ?? measure(end)
  const { changes, staged, refs, uncovered } = outcome
  const isEmpty = [changes, staged, refs, uncovered, step.record.elsewhere].every(
    (all) => !all.length,
  )
  return {
    ...step,
    after: end.id,
    endedAt: at,
    isEndKnown: Number(isEndKnown),
    isEmpty: Number(isEmpty),
    record: { ...step.record, opening: undefined, outcome },
  }
}

/**
 * What is left of a call's changes without what others wrote meanwhile, which is given in order. If
 * another wrote over the call's version, that version stands as the call's result.
 */
export function withoutWrites(changes: Change[], others: { changes: Change[] }[]): Change[] {
  const own = new Map(changes.map((change) => [change.path, change]))
  const overwritten = new Set<TreePath>()
  for (const { path, before, after } of others.flatMap((other) => other.changes)) {
    const change = own.get(path)
    if (!change || overwritten.has(path) || sameEntry(after, change.before)) continue
    if (sameEntry(before, change.before)) {
      own.set(path, { ...change, before: after })
    } else {
      own.set(path, { ...change, after: before })
      overwritten.add(path)
    }
  }
  return [...own.values()].filter(({ before, after }) => !sameEntry(before, after))
}

/** A path's index entries as text, which is equal if they are. */
export function stagingOf(index: IndexFile, path: TreePath): string {
  return JSON.stringify(index.stagesOf(path).map((entry) => ({ ...entry, path: undefined })))
}

function stampOf({ repository }: Hyperion, path: TreePath): string {
  return ifVisible(() => statStamp(onDisk(repository.root, path))) ?? ''
}

/** If the checkpoint before the step was discarded, the turn's first one stands in for it. */
function startOf(hyperion: Hyperion, { before, turn }: StepRow): Snapshot | undefined {
  return snapshotIfWhole(hyperion, before) ?? snapshotIfWhole(hyperion, turn)
}

function snapshotIfWhole({ store }: Hyperion, id: string | null): Snapshot | undefined {
  const row = id === null ? undefined : store.checkpoints.byId(id)
  return row?.base ? unlessDamaged(() => store.snapshotOf(row)) : undefined
}

function outcomeOf(
  hyperion: Hyperion,
  step: StepRow,
  before: Snapshot,
  all: Change[],
  after: Snapshot | undefined,
): Outcome {
  const { repository } = hyperion
  const { paths, opening } = step.record
  const changes = all
    .filter(ownershipOf(hyperion, step, before, after))
    .map((change) => ({ ...change, after: withoutStat(change.after) }))
  const logged = opening ? readRewriteLog(repository, opening.logOffset) : []
  const changed = new Set(changes.map(({ path }) => path))
  const rewritten = new Set(logged.flatMap((rewrite) => rewrite.changes.map(({ path }) => path)))
  const refs = ifVisible(() => opening?.refs && refChangesSince(repository, opening.refs)) ?? []
  const staged = paths ? [] : stagingChanges(hyperion, before, after)
  return {
    changes,
    rewrites: logged.map(({ at, changes: steps }) => ({
      at,
      changes: steps.filter(({ path }) => changed.has(path)),
    })),
    staged: staged.filter(({ path }) => !rewritten.has(path)),
    // Hop moves a workspace's detached HEAD along with its files, and keeps no reflog there.
    refs: refs.filter((change) => !(logged.length > 0 && 'ref' in change && change.ref === 'HEAD')),
    uncovered: (opening?.uncovered ?? [])
      .filter(([path, stamp]) => !changed.has(path) && stampOf(hyperion, path) !== stamp)
      .map(([path]) => path),
  }
}

/** Makes the test of whether a change is the step's. */
function ownershipOf(
  { store }: Hyperion,
  { turn, record: { paths, opening } }: StepRow,
  before: Snapshot,
  after: Snapshot | undefined,
): (change: Change) => boolean {
  const [named, parents] = [new Set(paths), new Set(paths?.flatMap(ancestorsOf))]
  const isNamed = ({ path, before: old }: Change): boolean =>
    named.has(path) ||
    (parents.has(path) && old?.kind !== 'directory') ||
    ancestorsOf(path).some((above) => named.has(above))
  // A file is not new just because its ignore rule went.
  const isRevealed = ({ path, before: old, after: now }: Change): boolean =>
    !old &&
    after !== undefined &&
    after.manifest.rules !== before.manifest.rules &&
    store.coverageOf(before).excludes(path, now?.kind === 'directory') &&
    !store.coverageOf(after).excludes(path, now?.kind === 'directory')
  // An agent's sandbox keeps empty files such as `.bashrc` in the tree while a command runs.
  const isPlaceholder = ({ path, before: old, after: now }: Change): boolean =>
    opening?.isConcurrent === true &&
    !now &&
    (old?.kind === 'directory' || old?.size === 0) &&
    !store.snapshotOf({ id: turn }).get(path)
  return (change) => (!paths || isNamed(change)) && !isRevealed(change) && !isPlaceholder(change)
}

function stagingChanges(
  { repository }: Hyperion,
  before: Snapshot,
  after: Snapshot | undefined,
): Outcome['staged'] {
  if (before.manifest.index.checksum === after?.manifest.index.checksum) return []
  const index = readIndex(repository.gitDir)
  return [...new Set([...before.indexChanges(index), ...(after?.indexChanges(index) ?? [])])]
    .map((path) => ({
      path,
      before: stagingOf(before.index.holderOf(path), path),
      after: stagingOf(after?.index.holderOf(path) ?? index, path),
    }))
    .filter((change) => change.before !== change.after)
}
