import { type Hyperion, withCheckpoints } from '../../hyperion/session.js'
import type { Context, Outcome } from '../command.js'

/** Runs a command on the existing checkpoints. */
export function onCheckpoints(
  context: Context,
  { scan }: { scan?: boolean; json: boolean },
  action: (hyperion: Hyperion) => Promise<Outcome> | Outcome,
  otherwise?: () => Outcome,
): Promise<Outcome> {
  return withCheckpoints(
    context,
    { watch: context.longLived, scan },
    withWarnings(action),
    otherwise,
  )
}

/** Passes the engine's warnings on, to people and to programs. */
export function withWarnings(
  action: (hyperion: Hyperion) => Promise<Outcome> | Outcome,
): (hyperion: Hyperion) => Promise<Outcome> {
  return async (hyperion) => {
    const outcome = await action(hyperion)
    const { warnings } = hyperion
    if (warnings.length === 0) return outcome
    const data = Array.isArray(outcome.data)
      ? outcome.data
      : { ...(outcome.data as object), warnings }
    return { ...outcome, data, notes: [...warnings, ...(outcome.notes ?? [])] }
  }
}
