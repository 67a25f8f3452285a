import { stopIfCancelled } from '../../system/command-scope.js'
import { UsageError } from '../../system/errors.js'
import { redact, storableName } from '../../system/secrets.js'
import { pathText } from '../../system/tree-path.js'
import { CheckpointBuilder } from '../capture/checkpoint-builder.js'
import { refreshWorktree } from '../changes.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { expireIfDue } from '../retention/expiry.js'
import { readSettings } from '../settings.js'
import {
  ensureJournalsFolder,
  type Origin,
  stashedFiles,
  writeJournal,
} from '../store/journal-file.js'
import { turnMarkOf, type TurnEvent } from '../turns.js'

interface CheckpointOptions {
  /** Credentials in it are redacted. */
  label?: string
  agent?: string
  session?: string
  /** Marks an automatic checkpoint, at one end of an agent's turn. */
  turn?: TurnEvent
}

export interface Checkpointed {
  checkpointId: string
  /** Untracked files above the size limit, which have no backup. */
  unprotected: string[]
}

const LONGEST_TEXT = 4096
/** How much of a prompt labels its turn. */
const PROMPT_START = 120

export async function checkpoint(
  hyperion: Hyperion,
  options: CheckpointOptions = {},
  origin: Origin = options.turn ? `turn-${options.turn.at}` : 'asked',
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
  const justRead = await refreshWorktree(hyperion, settings.coverage)
  const builder = await CheckpointBuilder.prepare(hyperion, justRead)
  const turn = options.turn && turnMarkOf(store.checkpoints, session ?? null, options.turn)

  const { previous, parent } = builder
  let snapshot = parent.snapshot
  // An agent may fire one hook twice.
  const isRepeat =
    turn &&
    previous?.id === snapshot.id &&
    previous.origin === origin &&
    previous.turn === turn.turn &&
    previous.session === (session ?? null) &&
    previous.label === (label ?? null) &&
    snapshot.manifest.head.commit === builder.head.commit &&
    parent.changes.length + parent.indexPaths.length === 0
  if (!isRepeat) {
    stopIfCancelled()
    snapshot = store.transaction(() => {
      const written = builder.write({ origin, label, agent, session, turn })
      writeJournal(repository, written.journal, stashed)
      return written.snapshot
    })
    store.remember(snapshot)
    hyperion.worktree().statCache.setBaseline(snapshot.id, new Map(builder.changedWhileSaving))
    await expireIfDue(hyperion, settings.retention)
  }
  return { checkpointId: snapshot.id, unprotected: snapshot.manifest.oversize.map(pathText) }
}

async function labelOf(options: CheckpointOptions): Promise<string | undefined> {
  const { label, agent, session, turn } = options
  for (const [name, text] of Object.entries({ label: turn ? undefined : label, agent, session })) {
    if (text === undefined || (typeof text === 'string' && text.length <= LONGEST_TEXT)) continue
    const message = `the ${name} must be text of at most ${LONGEST_TEXT} characters`
    throw new UsageError('input_too_large', message, { next: 'give a shorter one' })
  }
  if (!label) return undefined
  if (!turn) return redact(label)
  // More is searched than is kept, so that a credential that spans the cut is still found.
  const start = await redact(label.trimStart().slice(0, 4 * LONGEST_TEXT), 0, PROMPT_START)
  return start.replace(/\s+/g, ' ').trim()
}
