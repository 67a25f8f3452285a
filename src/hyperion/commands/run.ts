// `run` has two steps: a checkpoint before the user's command, and a promotion or a rollback after
// it. No lock is held between them. Each step is plain data, so that the server can take it.
import type { Caller } from '../../git/repository/repository.js'
import type { OpenOptions } from '../context.js'
import type { Restored } from './restore.js'
import { findCheckpoint } from '../select.js'
import { withCheckpoints, withHyperion } from '../open.js'
import { checkpoint, type Checkpointed } from './checkpoint.js'
import { promote } from './promote.js'
import { rollback } from './rollback.js'

export type RunStep = { label: string | undefined } | { after: RunResult; succeeded: boolean }

export interface RunResult extends Checkpointed {
  /** Null if the command succeeded, and the checkpoint was promoted. */
  rolledBack: Restored | null
  warnings: string[]
}

/** Runs `attempt`, which returns whether it succeeded, between the two steps. */
export async function guard(
  take: (step: RunStep) => Promise<RunResult>,
  label: string | undefined,
  attempt: (checkpointId: string) => Promise<boolean>,
): Promise<RunResult> {
  const after = await take({ label })
  return take({ after, succeeded: await attempt(after.checkpointId) })
}

/** Taking a step twice does no harm. */
export function takeStep(caller: Caller, options: OpenOptions, step: RunStep): Promise<RunResult> {
  if (!('after' in step)) {
    return withHyperion(caller, options, async (hyperion) => {
      const taken = await checkpoint(hyperion, step, 'run')
      return { ...taken, rolledBack: null, warnings: hyperion.warnings }
    })
  }
  const { after, succeeded } = step
  const id = after.checkpointId
  return withCheckpoints(caller, options, async (hyperion) => {
    const needsPromoting = succeeded && findCheckpoint(hyperion, { id }).base
    if (needsPromoting) await promote(hyperion, { id })
    const rolledBack = succeeded ? null : await rollback(hyperion, { id })
    // A later plain `rollback` means the user's own checkpoint, not this one.
    if (rolledBack) hyperion.store.checkpoints.stopOffering(id)
    return { ...after, rolledBack, warnings: [...after.warnings, ...hyperion.warnings] }
  })
}
