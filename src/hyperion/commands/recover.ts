// Lists every checkpoint, and whether it can be "rehydrated": all that it needs is still whole.
import { CommandError } from '../../system/errors.js'
import type { Hyperion } from '../context.js'
import { reportInterrupted } from '../restore/interrupted.js'
import { openCheckpoint, type Selector } from '../select.js'
import type { Reason } from '../store/damage.js'
import { journalIds } from '../store/journal-file.js'
import { Verifier } from '../verify.js'

export interface Recovered {
  checkpointId: string
  canRehydrate: boolean
  /** Null if it can be rehydrated. */
  reason: Reason | null
  /** The reason in words, naming what is lost. */
  detail: string | null
}

/** Usable checkpoints come first, then the rest; within each group, the newest first. */
export async function recoverAttempts(hyperion: Hyperion): Promise<Recovered[]> {
  const { store, repository } = hyperion
  reportInterrupted(hyperion)
  const recorded = store.checkpoints.newestFirst().map(({ id }) => id)
  const onDisk = journalIds(repository).filter((name) => /^\w+$/.test(name))
  const verifier = new Verifier(hyperion)
  const found: Recovered[] = []
  for (const checkpointId of new Set([...recorded, ...onDisk])) {
    try {
      await verifier.verify(openCheckpoint(hyperion, { id: checkpointId }).snapshot)
      found.push({ checkpointId, canRehydrate: true, reason: null, detail: null })
    } catch (error) {
      if (!(error instanceof CommandError) || error.code.startsWith('git_')) throw error
      const reason = error.code as Reason
      found.push({ checkpointId, canRehydrate: false, reason, detail: error.message })
    }
  }
  return found.sort((a, b) => Number(b.canRehydrate) - Number(a.canRehydrate))
}

/** Verifies all that the checkpoint needs, and loads it. Returns its id. */
export async function rehydrate(hyperion: Hyperion, selector: Selector): Promise<string> {
  const { snapshot } = openCheckpoint(hyperion, selector)
  await new Verifier(hyperion).verify(snapshot)
  return snapshot.id
}
