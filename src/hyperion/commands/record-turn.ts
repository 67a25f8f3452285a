// Records an agent's turns and steps from the events that its hooks report.
//
// Each event first takes a checkpoint, durably, unless the newest will do. The rows of turns and
// steps follow unsynced: a step whose end is lost counts as interrupted, and its undo asks first.
// A turn is recorded where it began, its home. Events that concern other worktrees are handed back,
// for the caller to record there once it has let go of this store.
import { storableName } from '../../system/secrets.js'
import { DAY_MS } from '../../system/time.js'
import { pathText } from '../../system/tree-path.js'
import { startRewriteLog, stopRewriteLog } from '../../worktree/rewrite/rewrite-log.js'
import type { Hyperion } from '../context.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import type { Origin } from '../store/journal-file.js'
import type { Snapshot } from '../store/snapshot.js'
import type { StepRecord, StepRow } from '../store/steps.js'
import type { TurnRow } from '../store/turns.js'
import { type Call, excerpt, type TurnEvent, wholeTurn } from '../turns/events.js'
import { closedAt, openingOf } from '../turns/measure.js'
import { undoneSince } from '../turns/notice.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { sortPlaces } from '../turns/places.js'
import { Session } from '../turns/session.js'
import { checkpoint, type CheckpointOptions } from './checkpoint.js'

export interface Recorded {
  /** The events to record in other worktrees, each with that worktree's root. */
  passOn: { root: string; event: TurnEvent }[]
  /** For a prompt: sentences on what was undone since the session's last. */
  undone: string[]
  /** For a turn's start: untracked files above the size limit, which have no backup. */
  unprotected: string[]
}

const OF_TURNS: Origin[] = ['turn-start', 'step', 'turn-end']

export async function recordTurnEvent(hyperion: Hyperion, event: TurnEvent): Promise<Recorded> {
  const { store, repository } = hyperion
  const session = new Session(store, event, event.session && (await storableName(event.session)))
  if (!session.newestTurn()) adoptOlderTurns(store)
  const recorder = new Recorder(hyperion, event, session)
  if (event.kind === 'prompt') await recorder.prompt(event)
  else if ('call' in event)
    await (event.kind === 'call-start'
      ? recorder.startCall(event.call)
      : recorder.endCall(event.call))
  else if (event.kind === 'leave')
    await recorder.leave(event.home ? session.turnOfEvent() : session.newestTurn())
  else if (!event.isSubagent) await recorder.end(event)
  if (store.steps.open().length === 0) stopRewriteLog(repository)
  return recorder.recorded
}

/** The handling of one event. */
class Recorder {
  readonly recorded: Recorded = { passOn: [], undone: [], unprotected: [] }
  private readonly store: Hyperion['store']

  constructor(
    private readonly hyperion: Hyperion,
    private readonly event: TurnEvent,
    private readonly session: Session,
  ) {
    this.store = hyperion.store
  }

  async prompt(event: TurnEvent & { kind: 'prompt' }): Promise<void> {
    const { prompt = '', notifies, places, isSubagent } = event
    const { session } = this
    const newest = session.newestTurn()
    if (isSubagent && newest) return
    if (newest) this.recorded.undone = undoneSince(this.hyperion, newest)
    const notified = notifies === undefined ? undefined : session.turnOfCall(notifies)
    let turn = session.keyedTurn() ?? notified
    if (turn?.undoneAt === null) {
      if (newest?.id !== turn.id) await this.leave(newest)
      const at = this.store.turns.now()
      this.update(turn, {
        state: 'open',
        key: session.key ?? turn.key,
        promptedAt: at,
        activeAt: at,
      })
    } else {
      turn = await this.startTurn(notified ? session.promptOf(notified) : await excerpt(prompt))
    }
    if (!turn.hasSteps && session.openSteps(turn).length === 0)
      await this.open(turn, wholeTurn(places))
  }

  async startCall(call: Call): Promise<void> {
    const { session } = this
    const { home, isSubagent } = this.event
    const found = session.turnOfEvent()
    if (!found && home?.isGuess) return
    // Without an id, a call after a turn's end is of another turn, whose prompt was missed.
    const known =
      found?.state === 'ended' && !(session.key || isSubagent || home) ? undefined : found
    const turn = known?.undoneAt === null ? known : await this.startTurn(session.promptOf(known))
    if (call.tool !== null) this.noteSteps(turn)
    const twin = session.openSteps(turn).find((step) => step.call === session.keyOf(call))
    // A hook may fire twice. Without an id, this may also be a second try of a call that was denied.
    if (twin && (call.id || call.tool === null)) return
    if (twin) this.close(turn, [twin], await this.mark(), () => false)
    await this.open(turn, call)
  }

  async endCall(call: Call): Promise<void> {
    const steps = this.store.steps.ofCall(this.session.keyOf(call)!)
    const open = steps.find(({ endedAt }) => endedAt === null)
    const turn = open ? this.store.turns.byId(open.turn) : this.session.turnOfEvent()
    if (turn?.undoneAt !== null) return
    if (!open && steps.some((step) => step.turn === turn.id && step.isEndKnown)) return
    this.noteSteps(turn)
    // A write that only a later scan found would not count as the call's.
    const now = await this.mark(call.kind === 'shell')
    const step = open ?? (await this.openLate(turn, call))
    this.close(turn, [step], now, () => open !== undefined)
    this.passOn(turn, step.record.elsewhere, this.event)
  }

  async end(event: TurnEvent & { kind: 'stop' | 'abort' }): Promise<void> {
    const found = this.session.turnOfEvent()
    // Ids decide where there are any. Otherwise only the order of events can.
    const isSame = found && (found.state === 'open' || found.key || event.hasStoppedBefore)
    if (!isSame && (event.home || this.session.hasSteps())) return
    const mayReuse = ({ id, origin }: CheckpointRow): boolean =>
      id === found?.last && origin === 'turn-end'
    const now = await this.take('turn-end', { mayReuse })
    const isRepeat = now.id === found?.last
    // A turn that is known only by its end has that checkpoint for its first.
    if (!isSame) return void (isRepeat || this.insertTurn(now.id, 'ended'))

    if (found.state === 'ended' && !found.hasSteps && !isRepeat)
      await this.openLate(found, wholeTurn())
    this.finish(found, 'ended', now, (step) => event.kind === 'abort' || step.call === null)
    this.passOn(found, this.store.steps.worktreesOf(found.id), event)
  }

  async leave(turn: TurnRow | undefined, now?: Snapshot): Promise<void> {
    if (!turn || (turn.state !== 'open' && this.session.openSteps(turn).length === 0)) return
    const state = turn.state === 'open' ? 'interrupted' : turn.state
    this.finish(turn, state, now ?? (await this.mark()), () => false)
    const { agent, session, conversation } = this.event
    const left: TurnEvent = { agent, session, conversation, kind: 'leave' }
    this.passOn(turn, this.store.steps.worktreesOf(turn.id), left)
  }

  private async startTurn(label: string | undefined): Promise<TurnRow> {
    const { turns, steps } = this.store
    const newest = this.session.newestTurn()
    // A hook may fire twice.
    const mayReuse = (row: CheckpointRow): boolean =>
      !this.event.home &&
      row.id === newest?.id &&
      newest.state === 'open' &&
      newest.key === this.session.key &&
      row.label === (label || null)
    const start = await this.take('turn-start', { label, mayReuse })
    if (start.id === newest?.id) return newest
    this.recorded.unprotected = start.manifest.oversize.map(pathText)
    await this.leave(newest, start)
    // A session that was killed would otherwise keep the log of rewrites growing for ever.
    for (const { turn, startedAt } of steps.open())
      if (startedAt < Date.now() - DAY_MS) await this.leave(turns.byId(turn), start)
    return this.insertTurn(start.id, 'open')
  }

  private insertTurn(id: string, state: TurnRow['state']): TurnRow {
    const { store, session } = this
    const { conversation, key } = session
    const [at, hasSteps] = [store.turns.now(), Number(session.hasSteps())]
    const turn = { id, homeId: this.event.home?.turn ?? id, conversation, key, state, hasSteps }
    return store.unsyncedTransaction(() =>
      store.turns.insert({ ...turn, last: id, promptedAt: at, activeAt: at }),
    )
  }

  private finish(
    turn: TurnRow,
    state: TurnRow['state'],
    now: Snapshot,
    isEndKnown: (step: StepRow) => boolean,
  ): void {
    this.close(turn, this.session.openSteps(turn), now, isEndKnown)
    this.store.unsyncedTransaction(() => {
      this.store.steps.removeEmpty(turn.id)
      this.store.turns.update(turn, { state })
    })
  }

  private async open(turn: TurnRow, call: Call): Promise<void> {
    const { hyperion, store, session } = this
    // The log starts first, so that it has every rewrite that the checkpoint lacks.
    const logOffset = startRewriteLog(hyperion.repository)
    const hasJustBegun = call.tool === null && turn.last === turn.id
    const before = hasJustBegun ? store.snapshotOf(turn) : await this.mark()
    const record = await this.describe(call, before)
    const named = record.elsewhere
    const visited = call.hidesDirectory && !this.event.home ? store.steps.worktreesOf(turn.id) : []
    const guessed = visited.filter((root) => !named.includes(root))
    const isConcurrent = session.openSteps(turn).some((step) => !step.record.paths)
    const opening = { ...openingOf(hyperion, record, before), logOffset, isConcurrent }
    const startedAt = store.turns.now()
    store.unsyncedTransaction(() => {
      const step = { turn: turn.id, call: session.keyOf(call), before: before.id, startedAt }
      store.steps.start(step, { ...record, elsewhere: [...named, ...guessed], opening })
      store.turns.update(turn, { last: before.id, activeAt: startedAt })
    })
    const places = [...call.places, ...guessed]
    const started: TurnEvent = { ...this.event, kind: 'call-start', call: { ...call, places } }
    this.passOn(turn, named, started)
    this.passOn(turn, guessed, started, true)
  }

  /** A call whose start was missed may own anything since the turn's last event. */
  private async openLate(turn: TurnRow, call: Call): Promise<StepRow> {
    const { store } = this
    const record = await this.describe(call, store.snapshotOf(turn))
    const step = { turn: turn.id, call: this.session.keyOf(call), before: turn.last }
    return store.unsyncedTransaction(() =>
      store.steps.start({ ...step, startedAt: turn.activeAt }, record),
    )
  }

  private async describe(call: Call, now: Snapshot): Promise<StepRecord> {
    const { tool, kind, places, isBackground } = call
    const { home } = this.event
    const { here, elsewhere } = sortPlaces(this.hyperion, now, places)
    const ownsAll = kind === 'shell' && (tool === null || here.length > 0 || elsewhere.length === 0)
    return {
      tool,
      summary: await excerpt(call.text),
      paths: ownsAll ? undefined : here.filter((path) => path !== ''),
      elsewhere: home ? [home.root] : elsewhere,
      isBackground,
    }
  }

  private close(
    turn: TurnRow,
    steps: StepRow[],
    now: Snapshot,
    isEndKnown: (step: StepRow) => boolean,
  ): void {
    const { store } = this
    const at = store.turns.now()
    const closed = steps.map((step) =>
      closedAt(this.hyperion, step, now, { at, isEndKnown: isEndKnown(step) }),
    )
    store.unsyncedTransaction(() => {
      for (const step of closed) store.steps.close(step)
      store.turns.update(turn, { last: now.id, activeAt: at })
    })
  }

  /** From its first tool event on, a turn owns only what its calls change. */
  private noteSteps(turn: TurnRow): void {
    if (turn.hasSteps) return
    this.store.unsyncedTransaction(() => {
      this.store.steps.removeWholeTurn(turn.id)
      this.store.turns.update(turn, { hasSteps: 1 })
    })
  }

  private passOn(turn: TurnRow, roots: string[], event: TurnEvent, isGuess = false): void {
    if (turn.homeId !== turn.id || roots.length === 0) return
    const { root: here } = this.hyperion.repository
    const home = { turn: turn.id, prompt: this.session.promptOf(turn), root: here, isGuess }
    const passed = { ...event, home, expectsSteps: Boolean(turn.hasSteps) }
    this.recorded.passOn.push(...roots.map((root) => ({ root, event: passed })))
  }

  /** A checkpoint of this moment. The user may promote one of theirs, so those are not reused. */
  private mark(scansIfCheap = false): Promise<Snapshot> {
    return this.take('step', { scansIfCheap, mayReuse: ({ origin }) => OF_TURNS.includes(origin) })
  }

  private async take(origin: Origin, options: CheckpointOptions): Promise<Snapshot> {
    const { agent, session } = this.event
    const taken = await checkpoint(this.hyperion, { ...options, agent, session }, origin)
    return this.store.snapshotOf({ id: taken.checkpointId })
  }

  private update(turn: TurnRow, to: Partial<TurnRow>): void {
    this.store.unsyncedTransaction(() => this.store.turns.update(turn, to))
  }
}
