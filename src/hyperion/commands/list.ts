import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { reportInterrupted } from '../restore/interrupted.js'
import type { Origin } from '../store/journal-file.js'
import { adoptOlderTurns } from '../turns/older-turns.js'
import { type Version, versionsOf } from '../turns/versions-of.js'
import { describeTurn, type Turn } from './turns.js'

export interface ListOptions {
  session?: string
  /** 50 by default; 0 for all. */
  limit?: number
  /** Lists the checkpoints around tool calls too, and the steps of each turn. */
  steps?: boolean
  /** Lists only the checkpoints at which one of these had changed. */
  paths?: string[]
}

export interface Listed {
  checkpointId: string
  /** Such as `@0`; null for a checkpoint that `@N` does not count. */
  shorthand: string | null
  createdAt: string
  label: string | null
  agent: string | null
  session: string | null
  origin: Origin
  status: 'active' | 'promoted'
  /** The files changed since the previous checkpoint, or for the first, since the commit. */
  filesChanged: number
  /** The bytes that it added to the store. */
  size: number
  /** On the checkpoint that begins a turn. */
  turn?: Omit<Turn, 'steps'> & Partial<Pick<Turn, 'steps'>>
  /** If paths are followed. */
  version?: Version
}

/** Newest first. `without` are the origins to leave out, unless paths are followed. */
export async function list(
  hyperion: Hyperion,
  { session, limit = 50, steps, paths }: ListOptions = {},
  without: Origin[] = steps ? [] : ['step'],
): Promise<Listed[]> {
  const { store } = hyperion
  reportInterrupted(hyperion)
  adoptOlderTurns(store)
  const most = Math.floor(limit) || -1
  const versions = paths && versionsOf(hyperion, paths, most, session)
  const rows =
    versions?.map(({ row }) => row) ?? store.checkpoints.newestFirst(most, session, without)
  rewriteJournals(hyperion, rows)
  const listed: Listed[] = []
  let back = 0
  for (const [at, row] of rows.entries()) {
    const turn = !versions && row.origin === 'turn-start' ? store.turns.byId(row.id) : undefined
    const described = turn && (await describeTurn(hyperion, turn))
    listed.push({
      checkpointId: row.id,
      shorthand: row.offered && !versions ? `@${back++}` : null,
      createdAt: row.createdAt,
      label: row.label,
      agent: row.agent,
      session: row.session,
      origin: row.origin,
      status: row.base ? 'active' : 'promoted',
      filesChanged: row.filesChanged,
      size: row.size,
      ...(described && { turn: { ...described, steps: steps ? described.steps : undefined } }),
      ...(versions && { version: versions[at]!.version }),
    })
  }
  return listed
}
