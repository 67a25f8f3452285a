// Undoes a turn in each worktree that it worked in. One store is locked at a time, so that two
// commands that visit the same worktrees in another order cannot wait for each other.
import { existsSync } from 'node:fs'
import type { Caller } from '../../git/repository/repository.js'
import { CommandError, RefusedError, UsageError } from '../../system/errors.js'
import type { Hyperion, OpenOptions } from '../context.js'
import { type Action, withCheckpoints } from '../open.js'
import { finishInterrupted, reportInterrupted } from '../restore/interrupted.js'
import type { TurnRow } from '../store/turns.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { nothingRestored, nothingToRedo, redo, type RedoOptions } from './redo.js'
import type { Restored } from './restore.js'
import { findTurn, noTurn, summaryOf, type TurnSummary, turnToRedo } from './turns.js'
import { type PartOptions, requireAgreement, undoPart, type UndonePart } from './undo-turn-part.js'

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
  const { turns, finished } = await stores.here((hyperion) => candidates(hyperion, options), noTurn)
  for (const { id, homeId } of turns) {
    const found = await stores.here((hyperion) => locate(hyperion, id), noTurn)
    const undo = async (how: PartOptions): Promise<UndoneTurn | undefined> => {
      const elsewhere = await stores.each(
        options.paths ? [] : found.roots,
        homeId,
        (hyperion, turn) => undoPart(hyperion, turn, how),
      )
      const isWanted = elsewhere.length > 0 || options.turn !== undefined || finished
      const here = await stores.here(
        (hyperion) => undoPart(hyperion, hyperion.store.turns.byId(id) ?? noTurn(), how, isWanted),
        noTurn,
      )
      return here && { ...here, turn: found.turn, elsewhere, warnings: stores.warnings() }
    }
    // No worktree is touched unless all of them can be.
    if (found.roots.length > 0 && !options.dryRun) {
      const preview = await undo({ ...options, dryRun: true })
      const parts = preview ? [preview, ...preview.elsewhere] : []
      requireAgreement(
        found.turn,
        parts.flatMap(({ uncertain }) => uncertain),
        options,
      )
    }
    const undone = await undo(options)
    if (undone) return undone
  }
  throw new CommandError('nothing_to_undo', 'no turn is left that changed something', {
    next: "see 'git hyperion list' for the turns and checkpoints",
    data: { warnings: stores.warnings() },
  })
}

/** As `redo`, but the undo of a turn is taken back in each of the turn's worktrees. */
export async function redoEverywhere(
  caller: Caller,
  open: OpenOptions,
  options: RedoOptions & { turn?: string } = {},
): Promise<Redone> {
  const stores = new Stores(caller, open)
  const { restored, turn, roots } = await stores.here(async (hyperion) => {
    const { store } = hyperion
    const next = turnToRedo(store)
    if (options.turn !== undefined && findTurn(hyperion, { id: options.turn }).id !== next?.id) {
      throw new CommandError('nothing_to_redo', 'the last rollback did not undo that turn', {
        next: "run 'git hyperion redo' to take the rollbacks back, newest first",
      })
    }
    if (!next) return { restored: await redo(hyperion, options), roots: [] }
    const roots = store.steps.worktreesOf(next.id)
    return { restored: await redoPart(hyperion, next, options), turn: next, roots }
  }, nothingToRedo)
  const elsewhere = await stores.each(roots, turn?.homeId ?? '', async (hyperion, part) =>
    part.undoneAt === null ? undefined : redoPart(hyperion, part, options),
  )
  return { ...restored, elsewhere, warnings: stores.warnings() }
}

async function candidates(
  hyperion: Hyperion,
  { turn: id, session, dryRun }: UndoOptions,
): Promise<{ turns: TurnRow[]; finished: boolean }> {
  const { turns } = hyperion.store
  adoptOlderTurns(hyperion.store)
  if (dryRun) reportInterrupted(hyperion)
  const saved = dryRun ? undefined : (await finishInterrupted(hyperion))?.saved
  if (id !== undefined) return { turns: [findTurn(hyperion, { id, session })], finished: false }
  // Whoever asks again after an interrupted undo means that turn, not the one before it.
  const [last] = saved ? turns.undoneSince(0) : []
  if (last && last.undoneBy === saved) return { turns: [last], finished: true }
  if (turns.newestFirst(1, session).length === 0) noTurn()
  return { turns: turns.undoable(session), finished: false }
}

function locate({ store }: Hyperion, id: string): { turn: TurnSummary; roots: string[] } {
  const start = store.checkpoints.byId(id) ?? noTurn()
  if (start.origin === 'turn-start')
    return { turn: summaryOf(start), roots: store.steps.worktreesOf(id) }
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
    private readonly caller: Caller,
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
  ): Promise<WithRoot<T>[]> {
    const env = { ...this.caller.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined }
    const results: WithRoot<T>[] = []
    for (const root of roots) {
      const warnOfGone = (): undefined =>
        void this.heard.add(
          `a turn also worked in '${root}', which no longer has its checkpoints; 'git hop undo' takes back a landing`,
        )
      const visit = (hyperion: Hyperion): Promise<T | undefined> | undefined => {
        const turn = hyperion.store.turns.byHomeId(homeId)
        return turn ? action(hyperion, turn) : warnOfGone()
      }
      const result = existsSync(`${root}/.git`)
        ? await this.here(visit, warnOfGone, { cwd: root, env })
        : warnOfGone()
      if (result) results.push({ ...result, root })
    }
    return results
  }
}
