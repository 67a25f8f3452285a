// Pairs the checkpoints at the starts and the ends of agents' turns.
import { digest } from '../system/digest.js'
import type { CheckpointRow, Checkpoints, TurnMark } from './store/checkpoints.js'

/** What an agent's hook says. */
export interface TurnEvent {
  at: 'start' | 'end'
  /** The agent's own id for the turn, if it sends one. */
  id?: string
  /** Whether the agent says that this turn has stopped before, and was made to go on. */
  hasStoppedBefore?: boolean
}

/** A hook can time out or be killed, so the end of a turn may come with no start on record. */
export function markOf(
  checkpoints: Checkpoints,
  session: string | null,
  event: TurnEvent,
): TurnMark {
  const turn = event.id ? digest(event.id).slice(0, 16) : null
  if (event.at === 'start') return { turn, lacksTurnStart: 0 }
  const last = checkpoints.newestOfTurn(session)
  const isLastOpen = last?.origin === 'turn-start' || event.hasStoppedBefore
  // Ids decide where both sides have one. Otherwise only the order of events can.
  const earlier = turn && last?.turn ? checkpoints.newestOfTurn(session, turn) : isLastOpen && last
  return { turn, lacksTurnStart: earlier ? earlier.lacksTurnStart : 1 }
}

/** A turn may stop more than once. One that was interrupted ends where the next starts. */
export function endOfTurn(checkpoints: Checkpoints, start: CheckpointRow): string | undefined {
  const later = checkpoints.turnsAfter(start)
  const next = later.findIndex(({ origin }) => origin === 'turn-start')
  return (next < 0 ? later.at(-1) : later[Math.max(0, next - 1)])?.id
}
