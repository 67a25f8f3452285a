// Which changes are a turn's own. An edit tool owns the paths that it names, and a shell call all
// that changed while it ran. Where two steps saw one change, the more exact of them has it.
import { byPath, type TreePath } from '../../system/tree-path.js'
import { type Change, sameEntry } from '../../worktree/files/entry.js'
import type { LoggedRewrite } from '../../worktree/rewrite/rewrite-log.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'
import type { StepRow } from '../store/steps.js'
import { measured, type MeasuredStep, withoutWrites } from './measure.js'

export interface OwnedStep extends MeasuredStep {
  /** Those of its `changes` that it made. */
  own: Change[]
  /** Those of its own paths that a call of another session may have changed instead. */
  overlapping: TreePath[]
}

/** One path, from before the turn's first change to it until after its last. */
export interface TurnChange extends Change {
  /** Whether someone else changed it between two of the turn's steps. */
  isShared: boolean
}

/** A turn's steps, oldest first. Open ones are measured up to `end`, or to the worktree. */
export async function ownedSteps(
  hyperion: Hyperion,
  turn: string,
  end?: Snapshot,
): Promise<OwnedStep[]> {
  const { steps: table, checkpoints } = hyperion.store
  const steps: MeasuredStep[] = []
  for (const step of table.of(turn)) steps.push(await measured(hyperion, step, end))
  if (steps.length === 0) return []
  const others: MeasuredStep[] = []
  for (const step of table.besides(turn, steps[0]!.startedAt, Math.max(...steps.map(endOf))))
    others.push(await measured(hyperion, step, end))
  const sessionOf = (id: string): unknown => checkpoints.byId(id)?.session

  return steps.map((step) => {
    const meanwhile = others.filter((other) => overlap(step, other))
    const exact = meanwhile.filter((other) => isMoreExact(other, step))
    const rewrites = withoutReversals(
      step.rewrites,
      meanwhile.filter((other) => !exact.includes(other)),
    )
    const writes = [...rewrites, ...exact.map(asWrite)].sort((a, b) => a.at - b.at)
    const own = withoutExplained(withoutWrites(step.changes, writes), step, steps)
    const rivals = meanwhile.filter(
      (other) =>
        !exact.includes(other) &&
        (other.record.paths || !step.record.paths) &&
        sessionOf(other.turn) !== sessionOf(turn),
    )
    const claimed = new Set(rivals.flatMap(({ changes }) => changes.map(({ path }) => path)))
    const overlapping = own.map(({ path }) => path).filter((path) => claimed.has(path))
    return { ...step, own, overlapping }
  })
}

/** What the steps come to together, in path order. */
export function netChanges(steps: OwnedStep[]): TurnChange[] {
  const paths = new Map<TreePath, TurnChange & { endedAt: number }>()
  for (const step of steps) {
    for (const change of step.own) {
      const known = paths.get(change.path)
      if (!known) {
        paths.set(change.path, { ...change, isShared: false, endedAt: endOf(step) })
        continue
      }
      const goesOn = [known.after, known.before].some((entry) => sameEntry(entry, change.before))
      known.isShared ||= step.startedAt > known.endedAt && !goesOn
      if (endOf(step) < known.endedAt) continue
      known.after = change.after
      known.endedAt = endOf(step)
    }
  }
  return [...paths.values()].filter(({ before, after }) => !sameEntry(before, after)).sort(byPath)
}

/** A rollback that only takes back another call's change leaves this call's as it was before that. */
function withoutReversals(rewrites: LoggedRewrite[], others: MeasuredStep[]): LoggedRewrite[] {
  if (rewrites.length === 0) return rewrites
  const byPaths = others.map(({ changes }) => new Map(changes.map((each) => [each.path, each])))
  const isReversal = ({ path, before, after }: Change): boolean =>
    byPaths.some((changes) => {
      const change = changes.get(path)
      return change && sameEntry(change.after, before) && sameEntry(change.before, after)
    })
  return rewrites.map(({ at, changes }) => ({
    at,
    changes: changes.filter((each) => !isReversal(each)),
  }))
}

/** Leaves out of a call that never reported its end what the turn's other calls did meanwhile. */
function withoutExplained(own: Change[], step: MeasuredStep, steps: MeasuredStep[]): Change[] {
  if (step.isEndKnown) return own
  const known = steps.filter((other) => other.isEndKnown && overlap(step, other))
  const unexplained = new Set(withoutWrites(own, known).map(({ path }) => path))
  return own.filter(({ path }) => unexplained.has(path))
}

/** An edit is more exact than a shell call, a call than a whole turn, and any than one with no end. */
function isMoreExact(step: StepRow, than: StepRow): boolean {
  const rank = ({ isEndKnown, call, record }: StepRow): number =>
    isEndKnown ? 1 + Number(call !== null) + Number(record.paths !== undefined) : 0
  return rank(step) > rank(than)
}

function asWrite(step: MeasuredStep): LoggedRewrite {
  return { at: endOf(step), changes: withoutWrites(step.changes, step.rewrites) }
}

function overlap(a: StepRow, b: StepRow): boolean {
  return a.startedAt < endOf(b) && b.startedAt < endOf(a)
}

function endOf({ endedAt }: StepRow): number {
  return endedAt ?? Number.MAX_SAFE_INTEGER
}
