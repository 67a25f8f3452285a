// Records an agent's turns and steps from the events that its hooks report.
//
// Each event first takes a checkpoint, durably, unless the newest will do. The rows of turns and
// steps follow unsynced: a step whose end is lost counts as interrupted, and its undo asks first.
// A turn is recorded where it began, its home. Events that concern other worktrees are handed back,
// for the caller to record there once it has let go of this store.
import { redact, storableName } from '../../system/secrets.js'
import { DAY_MS } from '../../system/time.js'
import { pathText } from '../../system/tree-path.js'
import { startRewriteLog, stopRewriteLog } from '../../worktree/rewrite/rewrite-log.js'
import type { Hyperion } from '../context.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import type { Origin } from '../store/journal-file.js'
import type { Snapshot } from '../store/snapshot.js'
import type { StepRow } from '../store/steps.js'
import type { TurnRow } from '../store/turns.js'
import { type Call, shortHash, type TurnEvent } from '../turns/events.js'
import { closedAt, stampOf } from '../turns/measure.js'
import { undoneSince } from '../turns/notice.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { sortPlaces } from '../turns/places.js'
import { readRefs } from '../turns/refs.js'
import { checkpoint } from './checkpoint.js'

export interface Recorded {
  /** The events to record in other worktrees, each with that worktree's root. */
  passOn: { root: string; event: TurnEvent }[]
  /** For a prompt: sentences on what was undone since the session's last. */
  undone: string[]
  /** For a turn's start: untracked files above the size limit, which have no backup. */
  unprotected: string[]
}

type EventOf<Kind> = TurnEvent & { kind: Kind }

/** How much of a prompt or a command is kept. */
const EXCERPT_LENGTH = 120
const SEARCHED_FOR_SECRETS = 2 ** 14
const OF_TURNS: Origin[] = ['turn-start', 'step', 'turn-end']

export async function recordTurnEvent(hyperion: Hyperion, event: TurnEvent): Promise<Recorded> {
  const session = event.session && (await storableName(event.session))
  const recorder = new Recorder(hyperion, event, shortHash(event.conversation ?? session ?? ''))
  if (!hyperion.store.turns.currentOf(recorder.conversation)) adoptOlderTurns(hyperion.store)
  if (event.kind === 'prompt') await recorder.prompt(event)
  else if (event.kind === 'call-start') await recorder.startCall(event.call)
  else if (event.kind === 'call-end') await recorder.endCall(event.call)
  else if (event.kind === 'leave') await recorder.leave()
  else await recorder.end(event as EventOf<'stop' | 'abort'>)
  if (hyperion.store.steps.open().length === 0) stopRewriteLog(hyperion.repository)
  return recorder.recorded
}

/** The handling of one event. */
class Recorder {
  readonly recorded: Recorded = { passOn: [], undone: [], unprotected: [] }
  private readonly store: Hyperion['store']
  private readonly key: string | null

  constructor(
    private readonly hyperion: Hyperion,
    private readonly event: TurnEvent,
    readonly conversation: string,
  ) {
    this.store = hyperion.store
    this.key = event.turnId ? shortHash(event.turnId) : null
  }

  async prompt({ prompt, notifies, places, isSubagent }: EventOf<'prompt'>): Promise<void> {
    const { turns } = this.store
    const current = turns.currentOf(this.conversation)
    if (isSubagent && current) return
    if (current) this.recorded.undone = undoneSince(this.hyperion, current)
    const notified = notifies === undefined ? undefined : this.turnOfCall(notifies)
    let turn = this.keyedTurn() ?? notified
    if (turn?.undoneAt === null) {
      if (current && current.id !== turn.id) await this.leave(current)
      this.update(turn, { state: 'open', key: this.key ?? turn.key, promptedAt: turns.now() })
    } else {
      turn = await this.startTurn(
        notified ? this.promptOf(notified) : prompt && (await excerpt(prompt)),
      )
    }
    if (!turn.hasSteps && this.openSteps(turn).length === 0)
      await this.open(turn, { tool: null, text: '', kind: 'shell', places }, null)
  }

  async startCall(call: Call): Promise<void> {
    const known = this.turnOfEvent()
    const turn = known?.undoneAt === null ? known : await this.startTurn(this.promptOf(known))
    if (call.tool !== null) this.noteSteps(turn)
    const key = this.keyOf(call)
    const twin = this.openSteps(turn).find((step) => step.call === key)
    // A hook may fire twice. Without an id, this may also be a second call like one that was denied.
    if (twin && (call.id || call.tool === null)) return
    if (twin) this.close(turn, [twin], await this.mark(), () => false)
    await this.open(turn, call, key)
  }

  async endCall(call: Call): Promise<void> {
    const key = this.keyOf(call)!
    const steps = this.store.steps.ofCall(key)
    const open = steps.find(({ endedAt }) => endedAt === null)
    const turn = open ? this.store.turns.byId(open.turn) : this.turnOfEvent()
    if (turn?.undoneAt !== null) return
    if (!open && steps.some((step) => step.turn === turn.id && step.isEndKnown)) return
    this.noteSteps(turn)
    const now = await this.mark()
    // A call whose start was missed may own anything since the turn's last event.
    const step = open ?? (await this.openLate(turn, call, key))
    this.close(turn, [step], now, () => open !== undefined)
    this.passOn(turn, step.record.elsewhere, this.event)
  }

  async end({ kind, hasStoppedBefore, isSubagent }: EventOf<'stop' | 'abort'>): Promise<void> {
    if (isSubagent) return
    const found = this.turnOfEvent()
    // Ids decide where both sides have one. Otherwise only the order of events can.
    const isSame = found && (found.state === 'open' || found.key || hasStoppedBefore)
    const lastEnd = (row: CheckpointRow): boolean =>
      row.id === found?.last && row.origin === 'turn-end'
    if (!isSame && (this.event.home || this.expectsSteps())) return
    const now = await this.take('turn-end', undefined, lastEnd)
    if (!isSame && now.id === found?.last) return
    // A turn that is known only by its end has that checkpoint for its first.
    if (!isSame) return void this.insertTurn(now.id, 'ended')

    const goesOn = found.state === 'ended' && !found.hasSteps && now.id !== found.last
    if (goesOn)
      await this.openLate(found, { tool: null, text: '', kind: 'shell', places: [] }, null)
    this.finish(found, 'ended', now, (step) => kind === 'abort' || step.call === null)
    this.passOn(found, this.store.steps.worktreesOf(found.id), this.event)
  }

  async leave(turn = this.currentTurn(), now?: Snapshot): Promise<void> {
    if (!turn || (turn.state !== 'open' && this.openSteps(turn).length === 0)) return
    const state = turn.state === 'open' ? 'interrupted' : turn.state
    this.finish(turn, state, now ?? (await this.mark()), () => false)
    this.passOn(turn, this.store.steps.worktreesOf(turn.id), { ...this.event, kind: 'leave' })
  }

  private async startTurn(prompt: string | undefined): Promise<TurnRow> {
    const { turns, steps } = this.store
    const current = turns.currentOf(this.conversation)
    const isRepeat = ({ id, label }: CheckpointRow): boolean =>
      id === current?.id &&
      current.state === 'open' &&
      current.key === this.key &&
      label === (prompt || null)
    const start = await this.take('turn-start', prompt, isRepeat)
    if (start.id === current?.id) return current
    this.recorded.unprotected = start.manifest.oversize.map(pathText)
    if (current) await this.leave(current, start)
    // A session that was killed would otherwise keep the log of rewrites growing for ever.
    for (const { turn, startedAt } of steps.open())
      if (startedAt < Date.now() - DAY_MS) await this.leave(turns.byId(turn), start)
    return this.insertTurn(start.id, 'open')
  }

  private insertTurn(id: string, state: TurnRow['state']): TurnRow {
    const { store, conversation, key } = this
    const [at, hasSteps] = [store.turns.now(), Number(this.expectsSteps())]
    const turn = { id, homeId: this.event.home?.turn ?? id, conversation, key, state, hasSteps }
    const times = { promptedAt: at, activeAt: at }
    return store.unsyncedTransaction(() => store.turns.insert({ ...turn, ...times, last: id }))
  }

  private finish(
    turn: TurnRow,
    state: TurnRow['state'],
    now: Snapshot,
    isEndKnown: (step: StepRow) => boolean,
  ): void {
    this.close(turn, this.openSteps(turn), now, isEndKnown)
    this.store.unsyncedTransaction(() => {
      this.store.steps.removeEmpty(turn.id)
      this.store.turns.update(turn, { state })
    })
  }

  private async open(turn: TurnRow, call: Call, key: string | null): Promise<void> {
    const { hyperion, store } = this
    // The log starts first, so that it has every rewrite that the checkpoint lacks.
    const logOffset = startRewriteLog(hyperion.repository)
    const isFresh = call.tool === null && turn.last === turn.id && !store.steps.of(turn.id).length
    const before = isFresh ? store.snapshotOf(turn) : await this.mark()
    const record = await this.describe(turn, call, before)
    const opening = {
      logOffset,
      refs: record.paths ? undefined : readRefs(hyperion.repository),
      uncovered: (record.paths ?? [])
        .filter((path) => !before.get(path))
        .map((path): [typeof path, string] => [path, stampOf(hyperion, path)]),
      isConcurrent: this.openSteps(turn).some((step) => !step.record.paths),
    }
    const startedAt = store.turns.now()
    store.unsyncedTransaction(() => {
      store.steps.start(
        { turn: turn.id, call: key, before: before.id, startedAt },
        { ...record, opening },
      )
      store.turns.update(turn, { last: before.id, activeAt: startedAt })
    })
    for (const root of record.elsewhere) {
      const places = call.hidesDirectory ? [...call.places, root] : call.places
      this.passOn(turn, [root], { ...this.event, kind: 'call-start', call: { ...call, places } })
    }
  }

  /** Opens a step as of the turn's last event. */
  private async openLate(turn: TurnRow, call: Call, key: string | null): Promise<StepRow> {
    const { store } = this
    const record = await this.describe(turn, call, store.snapshotOf(turn))
    const step = { turn: turn.id, call: key, before: turn.last, startedAt: turn.activeAt }
    return store.unsyncedTransaction(() => store.steps.start(step, record))
  }

  private async describe(turn: TurnRow, call: Call, now: Snapshot): Promise<StepRow['record']> {
    const { tool, kind, places, hidesDirectory, isBackground } = call
    const { home } = this.event
    const visited = hidesDirectory && !home ? this.store.steps.worktreesOf(turn.id) : []
    const { here, elsewhere } = sortPlaces(this.hyperion, now, [...places, ...visited])
    const ownsAll = kind === 'shell' && (tool === null || here.length > 0 || !elsewhere.length)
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

  private passOn(turn: TurnRow, roots: string[], event: TurnEvent): void {
    if (this.event.home || turn.homeId !== turn.id || roots.length === 0) return
    const home = { turn: turn.id, prompt: this.promptOf(turn), root: this.hyperion.repository.root }
    for (const root of roots)
      this.recorded.passOn.push({ root, event: { ...event, home, expectsSteps: !!turn.hasSteps } })
  }

  /** A checkpoint of this moment. The user may promote one of theirs, so those are not reused. */
  private mark(): Promise<Snapshot> {
    return this.take('step', undefined, ({ origin }) => OF_TURNS.includes(origin))
  }

  private async take(
    origin: Origin,
    label: string | undefined,
    mayReuse: (newest: CheckpointRow) => boolean,
  ): Promise<Snapshot> {
    const { agent, session } = this.event
    // A write that is found only later would not count as the call's.
    const scansIfCheap = this.event.kind === 'call-end' && this.event.call.kind === 'shell'
    const taken = await checkpoint(
      this.hyperion,
      { label, agent, session, mayReuse, scansIfCheap },
      origin,
    )
    return this.store.snapshotOf({ id: taken.checkpointId })
  }

  private update(turn: TurnRow, to: Partial<TurnRow>): void {
    const { store } = this
    store.unsyncedTransaction(() =>
      store.turns.update(turn, { ...to, activeAt: store.turns.now() }),
    )
  }

  /** Undefined if the event names a turn whose start was not recorded here. */
  private turnOfEvent(): TurnRow | undefined {
    const [keyed, current] = [this.keyedTurn(), this.currentTurn()]
    if (this.event.home) return current
    const isAnother = this.key && current?.key && !this.event.isSubagent
    return keyed ?? (isAnother ? undefined : current)
  }

  private currentTurn(): TurnRow | undefined {
    const { home } = this.event
    return home
      ? this.store.turns.byHomeId(home.turn)
      : this.store.turns.currentOf(this.conversation)
  }

  private keyedTurn(): TurnRow | undefined {
    return this.key ? this.store.turns.byKey(this.conversation, this.key) : undefined
  }

  /** By default, the session's current turn. */
  private turnOfCall(id: string): TurnRow | undefined {
    const [step] = this.store.steps.ofCall(shortHash(this.conversation + id))
    return step ? this.store.turns.byId(step.turn) : this.currentTurn()
  }

  private openSteps({ id }: TurnRow): StepRow[] {
    return this.store.steps.open().filter(({ turn }) => turn === id)
  }

  private keyOf({ id, tool, text, kind, places }: Call): string | null {
    const name = id ?? [tool, kind === 'edit' ? places : text].join()
    return tool === null ? null : shortHash(this.conversation + name)
  }

  private promptOf(turn: TurnRow | undefined): string | undefined {
    return (
      this.event.home?.prompt ?? (turn && this.store.checkpoints.byId(turn.id)?.label) ?? undefined
    )
  }

  private expectsSteps(): boolean {
    return Boolean(
      this.event.expectsSteps || this.store.turns.currentOf(this.conversation)?.hasSteps,
    )
  }
}

async function excerpt(text: string): Promise<string> {
  // More is searched than is kept, so that a credential that spans the cut is still found.
  const start = await redact(text.trimStart().slice(0, SEARCHED_FOR_SECRETS), 0, EXCERPT_LENGTH)
  return start.replace(/\s+/g, ' ').trim()
}
