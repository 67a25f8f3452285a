import { stopIfCancelled } from '../../system/command-scope.js'
import { UsageError } from '../../system/errors.js'
import { redact, storableName } from '../../system/secrets.js'
import { pathText } from '../../system/tree-path.js'
import { CheckpointBuilder } from '../capture/checkpoint-builder.js'
import { refreshAfterTurn, refreshWorktree } from '../changes.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { expireIfDue } from '../retention/expiry.js'
import { readSettings } from '../settings.js'
import type { CheckpointRow } from '../store/checkpoints.js'
import {
  ensureJournalsFolder,
  type Origin,
  stashedFiles,
  writeJournal,
} from '../store/journal-file.js'

export interface CheckpointOptions {
  /** Credentials in it are redacted. */
  label?: string
  agent?: string
  session?: string
  /** Whether the newest checkpoint will do in place of a new one, if nothing has changed since. */
  mayReuse?(newest: CheckpointRow): boolean
  /** Looks at every file of a small worktree, for writes that no watcher reports. */
  scansIfCheap?: boolean
}

export interface Checkpointed {
  checkpointId: string
  /** Untracked files above the size limit, which have no backup. */
  unprotected: string[]
}

const LONGEST_TEXT = 4096

export async function checkpoint(
  hyperion: Hyperion,
  options: CheckpointOptions = {},
  origin: Origin = 'asked',
): Promise<Checkpointed> {
  const { store, repository } = hyperion
  const label = await labelOf(options)
  const agent = options.agent && (await redact(options.agent))
  const session = options.session && (await storableName(options.session))
  const stashed = stashedFiles(repository)
  // This may add an ignore rule, so it comes before the rules are read.
  ensureJournalsFolder(repository, stashed)
  await finishInterrupted(hyperion)
  const settings = await readSettings(hyperion)
  const scan =
    hyperion.options.scan || (options.scansIfCheap && hyperion.worktree().isCheapToScan())
  const justRead =
    origin === 'turn-end'
      ? await refreshAfterTurn(hyperion, settings.coverage)
      : await refreshWorktree(hyperion, settings.coverage, scan)
  // What cannot be saved is named at the two ends of a turn, and not at every tool call.
  const warnings = origin === 'step' ? [] : hyperion.warnings
  const builder = await CheckpointBuilder.prepare({ ...hyperion, warnings }, justRead)

  const { previous, parent } = builder
  let snapshot = parent.snapshot
  const isReused =
    previous?.id === snapshot.id &&
    options.mayReuse?.(previous) &&
    snapshot.manifest.head.commit === builder.head.commit &&
    parent.changes.length + parent.indexPaths.length === 0
  if (!isReused) {
    stopIfCancelled()
    snapshot = store.transaction(() => {
      const written = builder.write({ origin, label, agent, session })
      // A step's journal waits until its id is shown, so that tool calls add no files to the worktree.
      if (origin !== 'step') writeJournal(repository, written.journal, stashed)
      return written.snapshot
    })
    store.remember(snapshot)
    hyperion.worktree().statCache.setBaseline(snapshot.id, new Map(builder.changedWhileSaving))
    await expireIfDue(hyperion, settings.retention)
  }
  return { checkpointId: snapshot.id, unprotected: snapshot.manifest.oversize.map(pathText) }
}

async function labelOf(options: CheckpointOptions): Promise<string | undefined> {
  const { label, agent, session } = options
  for (const [name, text] of Object.entries({ label, agent, session })) {
    if (text === undefined || (typeof text === 'string' && text.length <= LONGEST_TEXT)) continue
    const message = `the ${name} must be text of at most ${LONGEST_TEXT} characters`
    throw new UsageError('input_too_large', message, { next: 'give a shorter one' })
  }
  return label ? redact(label) : undefined
}
