// The history of turns and steps.
import { CommandError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import type { Change } from '../../worktree/files/entry.js'
import { type Changes, isUnprotected, summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import { findCheckpoint, type Selector } from '../select.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import { unlessDamaged } from '../store/damage.js'
import type { Snapshot } from '../store/snapshot.js'
import type { Store } from '../store/store.js'
import type { TurnRow } from '../store/turns.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { netChanges, type OwnedStep, ownedSteps } from '../turns/ownership.js'
import type { PathDiff } from './diff.js'

export interface TurnSummary {
  /** The id of its first checkpoint. */
  id: string
  prompt: string | null
  agent: string | null
  session: string | null
  startedAt: string
}

/** `created`, `modified` and `deleted` are the turn's own changes. */
export interface Turn extends TurnSummary, Changes {
  state: TurnRow['state']
  undone: boolean
  /** Whether the next redo takes back its undo. */
  canRedo: boolean
  /** The other worktrees that it worked in. */
  elsewhere: string[]
  /** Those that changed something or are still open, oldest first. */
  steps: Step[]
}

export interface Step extends Changes {
  id: number
  /** Null if the turn's tool calls were not reported, and this step is all of it. */
  tool: string | null
  /** The start of the command, with credentials redacted. */
  summary: string
  startedAt: string
  /** The checkpoint after it. Null while it is open, and once that has expired. */
  checkpointId: string | null
  isEndKnown: boolean
}

/**
 * Newest first. `limit` is 50 by default; 0 for all. It reads only the store, so an open step is
 * shown as far as the newest checkpoint has it.
 */
export async function listTurns(
  hyperion: Hyperion,
  { session, limit = 50 }: { session?: string; limit?: number } = {},
): Promise<Turn[]> {
  const { store } = hyperion
  adoptOlderTurns(store)
  const turns: Turn[] = []
  for (const turn of store.turns.newestFirst(Math.floor(limit) || -1, session)) {
    const newest = unlessDamaged(() => store.snapshotOf(store.checkpoints.newestActive()!))
    turns.push(await describeTurn(hyperion, turn, newest))
  }
  return turns
}

/** An open step is measured up to `end`, or to the worktree. */
export async function describeTurn(
  hyperion: Hyperion,
  turn: TurnRow,
  end?: Snapshot,
): Promise<Turn> {
  const { store } = hyperion
  // A damaged checkpoint is still listed, without its steps.
  const steps = await ownedSteps(hyperion, turn.id, end).catch(
    (error: unknown) =>
      unlessDamaged((): OwnedStep[] => {
        throw error
      }) ?? [],
  )
  return {
    ...summaryOf(store.checkpoints.byId(turn.id)!),
    state: turn.state,
    undone: turn.undoneAt !== null,
    canRedo: turn.undoneAt !== null && turnToRedo(store)?.id === turn.id,
    ...summarizeAll(netChanges(steps)),
    elsewhere: [...new Set(steps.flatMap(({ record }) => record.elsewhere))],
    steps: steps
      .filter(
        ({ own, staged, refs, endedAt }) =>
          own.length + staged.length + refs.length > 0 || endedAt === null,
      )
      .map(({ id, record: { tool, summary }, startedAt, after, isEndKnown, own }) => ({
        id,
        tool,
        summary,
        startedAt: new Date(startedAt).toISOString(),
        checkpointId: (after && store.checkpoints.byId(after)?.id) ?? null,
        isEndKnown: Boolean(isEndKnown),
        ...summarizeAll(own),
      })),
  }
}

/** The lines of what a turn, or one of its steps, changed itself. */
export async function diffTurn(
  hyperion: Hyperion,
  { turn: id, step, session }: { turn: string; step?: number; session?: string },
): Promise<PathDiff[]> {
  const { store } = hyperion
  const turn = findTurn(hyperion, { id, session })
  const all = await ownedSteps(hyperion, turn.id)
  const steps = all.filter((each) => step === undefined || each.id === step)
  // A file that was ignored at any of these moments may hold secrets.
  const moments = [turn.id, ...steps.flatMap(({ before, after }) => [before, after ?? before])]
  const snapshots = [...new Set(moments)]
    .filter((each) => store.checkpoints.byId(each)?.base)
    .map((each) => store.snapshotOf({ id: each }))
  const byRules = new Map(snapshots.map((each) => [each.manifest.rules, each]))
  const { diffChanges } = await import('./diff.js')
  return diffChanges(hyperion, netChanges(steps), [snapshots[0]!, ...byRules.values()])
}

export function findTurn(hyperion: Hyperion, selector: Selector): TurnRow {
  adoptOlderTurns(hyperion.store)
  const { id } = findCheckpoint(hyperion, selector)
  const turn = hyperion.store.turns.byId(id)
  if (turn) return turn
  throw new CommandError('unknown_turn', `the checkpoint '${id}' does not begin a turn`, {
    next: "pick a turn from 'git hyperion list'",
  })
}

/** The turn whose undo is the newest rollback that has not been taken back. */
export function turnToRedo({ turns, checkpoints, log }: Store): TurnRow | undefined {
  const [[turn], saved] = [turns.undoneSince(0), checkpoints.newestUndoable()]
  if (!turn || log.unfinished()?.kind === 'redo') return undefined
  const isNewest = turn.undoneBy
    ? turn.undoneBy === saved?.id
    : !saved || turn.undoneAt! > Date.parse(saved.createdAt)
  return isNewest ? turn : undefined
}

export function summaryOf({ id, label, agent, session, createdAt }: CheckpointRow): TurnSummary {
  return { id, prompt: label, agent, session, startedAt: createdAt }
}

export function noTurn(): never {
  throw new CommandError('unknown_checkpoint', 'no agent turn is on record', {
    next: "record turns with 'git hyperion hooks install --agent NAME'",
  })
}

/** As `summarize`, but a path that is too large or cannot be read counts as modified. */
function summarizeAll(changes: Change[]): Changes {
  const summary = summarize(changes)
  const unprotected = changes.filter(isUnprotected).map(({ path }) => pathText(path))
  return { ...summary, modified: [...summary.modified, ...unprotected] }
}
