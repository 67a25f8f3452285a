import type { OpenOptions } from '../../hyperion/context.js'
import { type Hyperion, withCheckpoints } from '../../hyperion/open.js'
import type { Context, Outcome } from '../command.js'

/** Runs `action` on the store. With no store, writes nothing and gives `ifNone`, or an error. */
export function withOpenStore(
  context: Context,
  { scan, ifNone }: { scan?: boolean; ifNone?: () => Outcome },
  action: (hyperion: Hyperion) => Promise<Outcome> | Outcome,
): Promise<Outcome> {
  const run = async (hyperion: Hyperion): Promise<Outcome> =>
    withWarnings(await action(hyperion), hyperion)
  return withCheckpoints(context, openOptions(context, scan), run, ifNone)
}

export function openOptions(context: Context, scan: boolean | undefined): OpenOptions {
  return { watch: context.longLived, scan, scansIfCheap: true }
}

/** Passes the engine's warnings on, to people and to programs. */
export function withWarnings(outcome: Outcome, { warnings }: Hyperion): Outcome {
  if (warnings.length === 0) return outcome
  const data = { ...(outcome.data as object), warnings }
  return { ...outcome, data, notes: [...warnings, ...(outcome.notes ?? [])] }
}
