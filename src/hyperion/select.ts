// From what the user typed to a checkpoint.
import { CommandError, RefusedError, UsageError } from '../system/errors.js'
import { quoteList } from '../system/wording.js'
import type { Hyperion } from './context.js'
import { rewriteJournals } from './journals.js'
import { type CheckpointRow, type Checkpoints, ID_PREFIX } from './store/checkpoints.js'
import { damaged } from './store/damage.js'
import { journalFolder } from './store/journal-file.js'
import type { Snapshot } from './store/snapshot.js'

const SHORTEST_PREFIX = 4

export interface Selector {
  /** An id or a unique start of one, a label, or `@N`. By default, `@0`. */
  id?: string
  /** Narrows `@N` and labels to one agent session. */
  session?: string
}

export function noCheckpoint(): never {
  throw new CommandError('unknown_checkpoint', 'there is no checkpoint to use', {
    next: "take one with 'git hyperion checkpoint', or pick one from 'git hyperion list'",
  })
}

export function findCheckpoint(
  { store, repository }: Hyperion,
  { id, session }: Selector,
): CheckpointRow {
  const row = lookUp(store.checkpoints, id ?? '@0', session)
  if (row) return row
  if (id === undefined) return noCheckpoint()
  if (/^\w+$/.test(id) && journalFolder(repository, id)) {
    throw damaged('not_recorded', `the checkpoint '${id}' is not in '${store.file}'`)
  }
  throw new CommandError('unknown_checkpoint', `there is no checkpoint '${id}'`, {
    next: "pick one from 'git hyperion list'",
  })
}

/** An active checkpoint whose manifest is whole. Its journal is written again if need be. */
export function openCheckpoint(
  hyperion: Hyperion,
  selector: Selector,
): { row: CheckpointRow; snapshot: Snapshot } {
  const { store, repository } = hyperion
  const row = findCheckpoint(hyperion, selector)
  rewriteJournals(hyperion, [row])
  if (!row.base) {
    const message = `the checkpoint '${row.id}' was promoted, and its backups freed`
    throw new RefusedError('promoted', message, {
      next: "pick an active one from 'git hyperion list'",
    })
  }
  const takenIn = store.checkpoints.read(row.id, 'journal').workspaceRoot
  requireSameWorktree(repository.root, takenIn, row.id)
  return { row, snapshot: store.snapshotOf(row) }
}

export function requireSameWorktree(root: string, takenIn: string, id: string): void {
  if (takenIn === root) return
  throw new RefusedError('workspace_moved', `the checkpoint '${id}' was taken in '${takenIn}'`, {
    next: "if this is that tree, moved or copied, run 'git hyperion doctor --repair'",
  })
}

function lookUp(
  checkpoints: Checkpoints,
  name: string,
  session?: string,
): CheckpointRow | undefined {
  const back = /^@(\d{1,9})$/.exec(name)?.[1]
  if (back) return checkpoints.offeredAt(Number(back), session)
  const named = checkpoints.byId(name) ?? checkpoints.byLabel(name, session)
  // A short word is far likelier a mistyped label, or a path with no `--` before it.
  if (named || name.length < SHORTEST_PREFIX || name === ID_PREFIX) return named
  const rows = checkpoints.withIdPrefix(name.startsWith(ID_PREFIX) ? name : ID_PREFIX + name)
  if (rows.length <= 1) return rows[0]
  const message = `'${name}' could be ${quoteList(rows.map(({ id }) => id))}`
  throw new UsageError('ambiguous_checkpoint', message, { next: 'give more of the id' })
}
