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

/** Which turn an event belongs to. A hook can be killed, so an end may have no start on record. */
export function turnMarkOf(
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

/** The id of the turn's last end (it may stop many times), or else of the next turn's start. */
export function endOfTurn(checkpoints: Checkpoints, start: CheckpointRow): string | undefined {
  const later = checkpoints.turnsAfter(start)
  const next = later.findIndex(({ origin }) => origin === 'turn-start')
  return (next < 0 ? later.at(-1) : later[Math.max(0, next - 1)])?.id
}
