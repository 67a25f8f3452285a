// Undoes a turn in each worktree that it worked in. One store is locked at a time, so that two
// commands that visit the same worktrees in another order cannot wait for each other.
import { repositoryAt } from '../../git/repository/discovery.js'
import type { Caller } from '../../git/repository/repository.js'
import { CommandError, RefusedError, UsageError } from '../../system/errors.js'
import type { Hyperion, OpenOptions } from '../context.js'
import { type Action, withCheckpoints } from '../open.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import type { TurnRow } from '../store/turns.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { callerIn } from '../turns/places.js'
import { nothingRestored, nothingToRedo, redo, type RedoOptions } from './redo.js'
import type { Restored } from './restore.js'
import { findTurn, noTurn, summaryOf, type TurnSummary, turnToRedo } from './turns.js'
import {
  hasWriter,
  namesIn,
  type PartOptions,
  type PartRequest,
  requireAgreement,
  undoPart,
  type UndonePart,
} from './undo-turn-part.js'

export interface UndoOptions extends PartOptions {
  /** A turn, by its first checkpoint. By default, the last that changed something and is not undone. */
  turn?: string
  session?: string
}

type WithRoot<Result> = Result & { root: string }

export interface UndoneTurn extends UndonePart {
  turn: TurnSummary
  /** What was undone in other worktrees. */
  elsewhere: WithRoot<UndonePart>[]
  /** Worktrees that it worked in, and that have been removed or given to another attempt. */
  gone: string[]
  warnings: string[]
}

export interface Redone extends Restored {
  elsewhere: WithRoot<Restored>[]
  warnings: string[]
}

/** Whether a rollback's options ask for a turn. Refuses those that ask for a checkpoint too. */
export function asksForTurn(options: {
  lastTurn?: boolean
  turn?: string
  id?: string
  until?: string
  skipEdited?: boolean
}): boolean {
  const { lastTurn, turn, id, until } = options
  const asked = [lastTurn || undefined, turn, id ?? until].filter((each) => each !== undefined)
  if (asked.length > 1) {
    const message = 'only one turn or one checkpoint can be rolled back at a time'
    throw new UsageError('usage', message, { next: 'give one or the other' })
  }
  if (lastTurn || turn !== undefined) return true
  if (!options.skipEdited) return false
  throw new UsageError('usage', "only the undo of a turn can skip others' edits", {
    next: "add '--last-turn' or '--turn ID'",
  })
}

export async function undoTurn(
  caller: Caller,
  open: OpenOptions,
  options: UndoOptions = {},
): Promise<UndoneTurn> {
  const stores = new Stores(caller, open)
  const { turns, isNamed } = await stores.here((hyperion) => candidates(hyperion, options), noTurn)
  for (const turn of turns) {
    const undone = await undoEverywhere(stores, turn, options, isNamed)
    if (undone) return undone
  }
  throw new CommandError('nothing_to_undo', 'no turn is left that changed something', {
    next: "see 'git hyperion list' for the turns and checkpoints",
  })
}

/** As `redo`, but the undo of a turn is taken back in each of the turn's worktrees. */
export async function redoEverywhere(
  caller: Caller,
  open: OpenOptions,
  options: RedoOptions & { turn?: string } = {},
): Promise<Redone> {
  const stores = new Stores(caller, open)
  const { turn, roots } = await stores.here((hyperion) => {
    const next = turnToRedo(hyperion.store)
    if (options.turn === undefined || findTurn(hyperion, { id: options.turn }).id === next?.id)
      return { turn: next, roots: next ? hyperion.store.steps.worktreesOf(next.id) : [] }
    throw new CommandError('nothing_to_redo', 'the last rollback did not undo that turn', {
      next: "run 'git hyperion redo' to take the rollbacks back, newest first",
    })
  }, nothingToRedo)
  // This worktree comes last, so that after a failure in another, the same command goes on.
  const { results } = await stores.each(roots, turn?.homeId ?? '', async (hyperion, part) =>
    part.undoneAt === null ? undefined : redoPart(hyperion, part, options),
  )
  const restored = await stores.here(
    (hyperion) => (turn ? redoPart(hyperion, turn, options) : redo(hyperion, options)),
    nothingToRedo,
  )
  return { ...restored, elsewhere: results, warnings: stores.warnings() }
}

/** Undefined if the turn has nothing to undo, unless it `isNamed`. */
async function undoEverywhere(
  stores: Stores,
  { id, homeId }: TurnRow,
  options: UndoOptions,
  isNamed: boolean,
): Promise<UndoneTurn | undefined> {
  const { turn, worktrees } = await stores.here((hyperion) => locate(hyperion, id), noTurn)
  const roots = options.paths ? [] : worktrees
  const undo = async (how: PartRequest): Promise<UndoneTurn | undefined> => {
    const { results, gone } = await stores.each(roots, homeId, (hyperion, part) =>
      undoPart(hyperion, part, how),
    )
    const isWanted = how.isWanted || results.length + gone.length > 0
    const here = await stores.here(
      (hyperion) =>
        undoPart(hyperion, hyperion.store.turns.byId(id) ?? noTurn(), { ...how, isWanted }),
      noTurn,
    )
    return here && { ...here, turn, elsewhere: results, gone, warnings: stores.warnings() }
  }
  if (roots.length === 0 || options.dryRun) return undo({ ...options, isWanted: isNamed })

  // No worktree is touched unless all of them can be.
  const preview = await undo({ ...options, dryRun: true, isWanted: isNamed })
  if (!preview) return undefined
  const parts = [preview, ...preview.elsewhere]
  const uncertain = parts.flatMap((part) => part.uncertain)
  requireAgreement(turn, uncertain, options, stores.caller.cwd)
  const changesFiles = parts.some((part) => namesIn(part).length > 0)
  return undo({ ...options, isWanted: true, changesFiles, isUnfinished: parts.some(hasWriter) })
}

async function candidates(
  hyperion: Hyperion,
  { turn: id, session, dryRun }: UndoOptions,
): Promise<{ turns: TurnRow[]; isNamed: boolean }> {
  const { turns } = hyperion.store
  adoptOlderTurns(hyperion.store)
  if (dryRun) reportInterrupted(hyperion)
  const saved = dryRun ? undefined : (await finishInterrupted(hyperion))?.saved
  if (id !== undefined) return { turns: [findTurn(hyperion, { id, session })], isNamed: true }
  // Whoever asks again after an interrupted undo means that turn, not the one before it.
  const [last] = saved ? turns.undoneSince(0) : []
  if (last && last.undoneBy === saved) return { turns: [last], isNamed: true }
  if (turns.newestFirst(1, session).length === 0) noTurn()
  return { turns: turns.undoable(session), isNamed: false }
}

function locate({ store }: Hyperion, id: string): { turn: TurnSummary; worktrees: string[] } {
  const start = store.checkpoints.byId(id) ?? noTurn()
  if (start.origin === 'turn-start')
    return { turn: summaryOf(start), worktrees: store.steps.worktreesOf(id) }
  const message = 'the start of the last turn was not recorded, so what it changed is not known'
  throw new RefusedError('turn_not_recorded', message, {
    next: "pick an earlier checkpoint from 'git hyperion list', see what differs with 'git hyperion diff ID', then run 'git hyperion rollback ID -- PATH…'",
  })
}

async function redoPart(
  hyperion: Hyperion,
  turn: TurnRow,
  options: RedoOptions,
): Promise<Restored> {
  if (turn.undoneBy) return redo(hyperion, options, turn.undoneBy)
  if (!options.dryRun) hyperion.store.turns.update(turn, { undoneAt: null })
  return nothingRestored(turn.id)
}

/** Opens the caller's store and others, and gathers their warnings. */
class Stores {
  private readonly heard = new Set<string>()

  constructor(
    readonly caller: Caller,
    private readonly options: OpenOptions,
  ) {}

  warnings(): string[] {
    return [...this.heard]
  }

  here<T>(action: Action<T>, otherwise: () => T, caller = this.caller): Promise<T> {
    const run = async (hyperion: Hyperion): Promise<T> => {
      const result = await action(hyperion)
      for (const warning of hyperion.warnings) this.heard.add(warning)
      return result
    }
    return withCheckpoints(caller, this.options, run, otherwise)
  }

  /** Runs `action` on a turn's part in each of these worktrees, and keeps what it returns. */
  async each<T extends object>(
    roots: string[],
    homeId: string,
    action: (hyperion: Hyperion, turn: TurnRow) => Promise<T | undefined>,
  ): Promise<{ results: WithRoot<T>[]; gone: string[] }> {
    const results: WithRoot<T>[] = []
    const gone = new Set(roots)
    for (const root of roots.filter(repositoryAt)) {
      const visit = async (hyperion: Hyperion): Promise<void> => {
        const turn = hyperion.store.turns.byHomeId(homeId)
        if (!turn) return
        gone.delete(root)
        const result = await action(hyperion, turn)
        if (result) results.push({ ...result, root })
      }
      await this.here(visit, () => {}, callerIn(root, this.caller))
    }
    return { results, gone: [...gone] }
  }
}
