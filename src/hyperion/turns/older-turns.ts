// Before format 3, a turn was only the checkpoints at its start and its end. Each such turn becomes
// one step. So does a turn whose hook was killed just after its first checkpoint.
import type { CheckpointRow } from '../store/checkpoints.js'
import type { Store } from '../store/store.js'
import { shortHash } from './events.js'

export function adoptOlderTurns(store: Store): void {
  const starts = store.checkpoints.ofUnlistedTurns()
  if (starts.length > 0) store.unsyncedTransaction(() => starts.forEach((row) => adopt(store, row)))
}

function adopt(store: Store, start: CheckpointRow): void {
  // A turn may stop many times. One that never did lasts until the session's next.
  let [end, next] = [start, store.checkpoints.nextOfSession(start)]
  while (next?.origin === 'turn-end' && (start.lacksTurnStart || !next.lacksTurnStart))
    [end, next] = [next, store.checkpoints.nextOfSession(next)]
  const hasEnded = end.origin === 'turn-end'
  const after = hasEnded ? end : next
  const startedAt = Date.parse(start.createdAt)
  store.turns.insert({
    id: start.id,
    homeId: start.id,
    conversation: shortHash(start.session ?? ''),
    key: start.turn,
    state: hasEnded ? 'ended' : after ? 'interrupted' : 'open',
    hasSteps: 0,
    last: end.id,
    promptedAt: startedAt,
    activeAt: Date.parse(end.createdAt),
  })
  if (start.lacksTurnStart) return
  const step = store.steps.start(
    { turn: start.id, call: null, before: start.id, startedAt },
    { tool: null, summary: '', elsewhere: [] },
  )
  if (!after) return
  const endedAt = Date.parse(after.createdAt)
  store.steps.close({ ...step, after: after.id, endedAt, isEndKnown: Number(hasEnded) })
}
