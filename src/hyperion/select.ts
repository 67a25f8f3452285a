// From what the user typed to a checkpoint.
import { existsSync } from 'node:fs'
import { digest } from '../system/digest.js'
import { CommandError, RefusedError, UsageError } from '../system/errors.js'
import { quoteList } from '../system/wording.js'
import { type Hyperion, noCheckpoint } from './session.js'
import { damaged } from './store/damage.js'
import { openJournal } from './store/journal.js'
import type { Snapshot } from './store/snapshot.js'
import type { CheckpointRow, Store } from './store/store.js'

export const ID_PREFIX = 'ckpt_'
const SHORTEST_START = 4

export interface Selector {
  /** An id or a unique start of one, a label, or `@N`. By default, `@0`. */
  id?: string
  /** Narrows `@N` and labels to one agent session. */
  session?: string
}

export interface Opened {
  row: CheckpointRow
  snapshot: Snapshot
}

export function findCheckpoint({ store }: Hyperion, { id, session }: Selector): CheckpointRow {
  const row = lookUp(store, id ?? '@0', session)
  if (row) return row
  if (id === undefined) return noCheckpoint()
  if (/^\w+$/.test(id) && existsSync(store.folderOf(id))) {
    throw damaged('not_recorded', `the checkpoint '${id}' is not in '${store.db.file}'`)
  }
  throw new CommandError('unknown_checkpoint', `there is no checkpoint '${id}'`, {
    next: "pick one from 'git hyperion list'",
  })
}

/** An active checkpoint whose journal and manifest are whole. */
export function openCheckpoint(hyperion: Hyperion, selector: Selector): Opened {
  const { store, repository } = hyperion
  const row = findCheckpoint(hyperion, selector)
  if (!row.manifest) {
    throw new RefusedError(
      'promoted',
      `the checkpoint '${row.id}' was promoted, and its backups freed`,
      {
        next: "pick an active one from 'git hyperion list'",
      },
    )
  }
  const { workspaceRoot } = openJournal(store, row.id).data
  if (workspaceRoot !== repository.root) {
    throw new RefusedError(
      'workspace_moved',
      `the checkpoint '${row.id}' was taken in '${workspaceRoot}'`,
      {
        next: "if this is that tree, moved or copied, run 'git hyperion doctor --repair'",
      },
    )
  }
  return { row, snapshot: store.snapshotOf(row) }
}

/** The starts of the last two agent turns, newest first, each with the checkpoint that ended it. */
export function lastTurns(
  { store }: Hyperion,
  session?: string,
): { start: string; end?: string }[] {
  const [narrowed, values] = bySession(session)
  const starts = store.rows(
    `WHERE offered AND origin = 'turn-start' ${narrowed} ORDER BY seq DESC LIMIT 2`,
    ...values,
  )
  return starts.map((start) => {
    const later = store.rows(
      `WHERE seq > ? AND manifest IS NOT NULL AND origin IN ('turn-start', 'turn-end')
       AND coalesce(session, '') = ? ORDER BY seq`,
      start.seq,
      start.session ?? '',
    )
    // A turn may stop more than once. One that was interrupted ends where the next starts.
    const next = later.findIndex(({ origin }) => origin === 'turn-start')
    const end = next < 0 ? later.at(-1) : later[Math.max(0, next - 1)]
    return { start: start.id, end: end?.id }
  })
}

function lookUp(store: Store, name: string, session?: string): CheckpointRow | undefined {
  const [narrowed, values] = bySession(session)
  const back = /^@(\d{1,9})$/.exec(name)?.[1]
  if (back)
    return store.row(
      `WHERE offered ${narrowed} ORDER BY seq DESC LIMIT 1 OFFSET ?`,
      ...values,
      Number(back),
    )
  const named =
    store.row('WHERE id = ?', name) ??
    store.row(
      `WHERE label = ? AND origin != 'turn-end' ${narrowed} AND manifest IS NOT NULL ORDER BY seq DESC`,
      name,
      ...values,
    ) ??
    store.row(`WHERE label = ? ${narrowed} ORDER BY seq DESC`, name, ...values)
  // A short word is far likelier a mistyped label, or a path with no `--` before it.
  if (named || name.length < SHORTEST_START || name === ID_PREFIX) return named
  const start = name.startsWith(ID_PREFIX) ? name : ID_PREFIX + name
  const rows = store.rows('WHERE id >= ? AND id < ? LIMIT 5', start, `${start}~`)
  if (rows.length <= 1) return rows[0]
  throw new UsageError(
    'ambiguous_checkpoint',
    `'${name}' could be ${quoteList(rows.map(({ id }) => id))}`,
    {
      next: 'give more of the id',
    },
  )
}

export function bySession(session: string | undefined): [sql: string, values: string[]] {
  return session === undefined ? ['', []] : ['AND session IN (?, ?)', [session, digest(session)]]
}
