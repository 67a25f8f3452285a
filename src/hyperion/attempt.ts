// Checkpoint, do something, then keep the result or undo it. No lock is held meanwhile.
import type { Caller } from '../git/repository.js'
import { checkpoint, type Checkpointed } from './checkpoint.js'
import { promote } from './promote.js'
import type { Restored } from './restore.js'
import { rollback } from './rollback.js'
import { type SessionOptions, withCheckpoints, withHyperion } from './session.js'

export interface Attempted extends Checkpointed {
  /** Null if the attempt succeeded, and was promoted. */
  rolledBack: Restored | null
  warnings: string[]
}

/** `attempt` returns whether it succeeded. */
export async function guard(
  caller: Caller,
  options: SessionOptions,
  label: string | undefined,
  attempt: (checkpointId: string) => Promise<boolean>,
): Promise<Attempted> {
  const warnings: string[] = []
  const taken = await withHyperion(caller, options, (hyperion) =>
    checkpoint(hyperion, { label }, 'run').finally(() => warnings.push(...hyperion.warnings)),
  )
  const id = taken.checkpointId
  const succeeded = await attempt(id)
  const rolledBack = await withCheckpoints(caller, options, async (hyperion) => {
    if (succeeded) return promote({ ...hyperion, warnings }, { id }).then(() => null)
    const restored = await rollback({ ...hyperion, warnings }, { id })
    // A later plain `rollback` means the user's own checkpoint, not this one.
    hyperion.store.db.run('UPDATE checkpoints SET offered = 0 WHERE id = ?', id)
    return restored
  })
  return { ...taken, rolledBack, warnings }
}
