// Finds the turn and the step that an event of one session is about.
import type { StepRow } from '../store/steps.js'
import type { Store } from '../store/store.js'
import type { TurnRow } from '../store/turns.js'
import { type Call, type Sender, shortHash } from './events.js'

export class Session {
  readonly conversation: string
  /** The hash of the agent's id for the turn, if the event has one. */
  readonly key: string | null

  /** `name` is the session's, as its checkpoints have it. */
  constructor(
    private readonly store: Store,
    private readonly sender: Sender,
    name = '',
  ) {
    this.conversation = shortHash(sender.conversation ?? name)
    this.key = sender.turnId ? shortHash(sender.turnId) : null
  }

  /** The turn that last got a prompt. */
  newestTurn(): TurnRow | undefined {
    return this.store.turns.currentOf(this.conversation)
  }

  keyedTurn(): TurnRow | undefined {
    return this.key ? this.store.turns.byKey(this.conversation, this.key) : undefined
  }

  /** Undefined if the event names a turn whose start was not recorded in this worktree. */
  turnOfEvent(): TurnRow | undefined {
    const { home, isSubagent } = this.sender
    if (home) return this.store.turns.byHomeId(home.turn)
    const newest = this.newestTurn()
    const namesAnother = this.key && newest?.key && !isSubagent
    return this.keyedTurn() ?? (namesAnother ? undefined : newest)
  }

  /** The turn that made the call with this id, or else the newest. */
  turnOfCall(id: string): TurnRow | undefined {
    const [step] = this.store.steps.ofCall(shortHash(this.conversation + id))
    return step ? this.store.turns.byId(step.turn) : this.newestTurn()
  }

  /** A call without an id is known by what it does. */
  keyOf({ id, tool, text, kind, places }: Call): string | null {
    const name = id ?? [tool, kind === 'edit' ? places : text].join()
    return tool === null ? null : shortHash(this.conversation + name)
  }

  openSteps({ id }: TurnRow): StepRow[] {
    return this.store.steps.open().filter(({ turn }) => turn === id)
  }

  promptOf(turn: TurnRow | undefined): string | undefined {
    const label = turn && this.store.checkpoints.byId(turn.id)?.label
    return this.sender.home?.prompt ?? label ?? undefined
  }

  /** Whether its tool calls are reported, so that a turn without any has changed nothing. */
  hasSteps(): boolean {
    return Boolean(this.sender.expectsSteps || this.newestTurn()?.hasSteps)
  }
}
