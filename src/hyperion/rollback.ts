import { readIndex } from '../git/index-file.js'
import { CommandError, ConflictError, quoteList, UsageError } from '../system/errors.js'
import { treePathOf } from '../system/path-argument.js'
import { ancestorsOf, isWithin, pathText, ROOT, type TreePath } from '../system/tree-path.js'
import { sameEntry } from '../worktree/entry.js'
import { statPath } from '../worktree/look.js'
import { siteOf } from './backups.js'
import { finishInterrupted, reportInterrupted } from './interrupted.js'
import { restore, type Restored, type Scope, type Undo } from './restore.js'
import { lastTurns, openCheckpoint, type Selector } from './select.js'
import type { Hyperion } from './session.js'
import { compareWithTree } from './status.js'
import type { Snapshot } from './store/snapshot.js'

export interface RedoOptions {
  /** Restores the files, and leaves HEAD and the index alone. */
  filesOnly?: boolean
  dryRun?: boolean
}

export interface RollbackOptions extends RedoOptions, Selector {
  /** Only these, each taken literally, from the caller's directory. */
  paths?: string[]
  /** Undoes only what changed between the checkpoint and this later one. */
  until?: string
  /** Picks the two checkpoints around the last agent turn. */
  lastTurn?: boolean
}

export async function rollback(
  hyperion: Hyperion,
  options: RollbackOptions = {},
): Promise<Restored> {
  const { filesOnly, dryRun, session, paths } = options
  if (options.lastTurn && (options.id ?? options.until) !== undefined) {
    throw new UsageError(
      'usage',
      'the last turn and a named checkpoint cannot both be rolled back',
      {
        next: 'give one or the other',
      },
    )
  }
  if (dryRun) reportInterrupted(hyperion)
  else await finishInterrupted(hyperion)
  const { id, until } = options.lastTurn ? await lastTurn(hyperion, session) : options
  const target = openCheckpoint(hyperion, { id, session }).snapshot
  const named = paths && namedPaths(hyperion, target, paths)
  const between =
    until === undefined
      ? undefined
      : changesUntil(hyperion, target, openCheckpoint(hyperion, { id: until, session }).snapshot)
  const scope = named && between ? both(named, between) : (named ?? between)
  return restore(hyperion, { kind: 'rollback', target, scope, filesOnly, dryRun })
}

/** Takes back the newest rollback that has not been taken back yet. Other paths stay as they are. */
export async function redo(hyperion: Hyperion, options: RedoOptions = {}): Promise<Restored> {
  const finished = options.dryRun
    ? void reportInterrupted(hyperion)
    : await finishInterrupted(hyperion)
  // Whoever asks again after an interrupted redo means that one, not the rollback before it.
  if (finished?.kind === 'redo') {
    const nothing = {
      created: [],
      modified: [],
      deleted: [],
      staged: [],
      unprotected: [],
      movedAside: [],
    }
    return { checkpointId: finished.target, savedAs: finished.saved, ...nothing }
  }
  const { db } = hyperion.store
  const row = db.get<{ id: string; undo: string }>(
    'SELECT id, undo FROM checkpoints WHERE undo IS NOT NULL ORDER BY seq DESC',
  )
  if (!row) return nothingToRedo()
  const undo = JSON.parse(row.undo) as Undo
  const [files, staged] = [new Set(undo.paths), new Set(undo.indexPaths)]
  const scope: Scope = {
    hasFile: (path) => files.has(path) || undo.moves.some((move) => isWithin(path, move.path)),
    hasStaged: (path) => staged.has(path),
  }
  // If a repository that was moved aside has been taken from there, its files still have backups.
  const moves = undo.moves.filter(
    ({ direction, parked }) => direction === 'out' || statPath(siteOf(hyperion).aside!, parked),
  )
  const target = openCheckpoint(hyperion, row).snapshot
  const restored = await restore(hyperion, { ...options, kind: 'redo', target, scope, moves })
  if (!restored.savedAs && !options.dryRun)
    db.run('UPDATE checkpoints SET undo = NULL WHERE id = ?', row.id)
  return restored
}

export function nothingToRedo(): never {
  throw new CommandError('nothing_to_redo', 'there is no rollback to take back', {
    next: "see 'git hyperion list' for the states that are saved",
  })
}

async function lastTurn(
  hyperion: Hyperion,
  session?: string,
): Promise<{ id: string; until?: string }> {
  const [newest, before] = lastTurns(hyperion, session)
  if (!newest) {
    throw new CommandError('unknown_checkpoint', 'no agent turn is on record', {
      next: "record turns with 'git hyperion hooks install --agent NAME'",
    })
  }
  // An agent that is asked to undo its last turn has just begun another, in which nothing changed.
  const start = openCheckpoint(hyperion, { id: newest.start }).snapshot
  const isIdle =
    before && !newest.end && (await compareWithTree(hyperion, start)).changes.length === 0
  const turn = isIdle ? before : newest
  return { id: turn.start, until: turn.end }
}

function namedPaths(hyperion: Hyperion, target: Snapshot, given: string[]): Scope {
  const { root, gitDir } = hyperion.repository
  const paths = new Set(given.map((typed) => treePathOf(root, hyperion.cwd, typed)))
  const has = (path: TreePath): boolean =>
    [ROOT, ...ancestorsOf(path), path].some((at) => paths.has(at))
  const isKnown = (path: TreePath): boolean =>
    path === ROOT ||
    Boolean(
      target.get(path) ??
      hyperion.tree().ledger.get(path) ??
      target.index.holderOf(path).find(path),
    ) ||
    readIndex(gitDir).holdsAtOrUnder(path)
  const check = (): void => {
    const unknown = [...paths].filter((path) => !isKnown(path)).map(pathText)
    if (unknown.length === 0) return
    throw new CommandError(
      'unknown_path',
      `${quoteList(unknown)} is not covered by the checkpoint`,
      {
        next: "see 'git hyperion status' for the paths that can be rolled back",
        data: { paths: unknown },
      },
    )
  }
  return { hasFile: has, hasStaged: has, check }
}

function changesUntil({ repository }: Hyperion, target: Snapshot, end: Snapshot): Scope {
  const changed = new Set(target.changesTo(end).map(({ path }) => path))
  const check: Scope['check'] = (chosen) => {
    const editedAgain = chosen
      .filter(({ path, after }) => !sameEntry(after, end.get(path)))
      .map(({ path }) => pathText(path))
    if (editedAgain.length === 0) return
    throw new ConflictError(
      'edited_since',
      `${quoteList(editedAgain)} changed again after ${end.id}`,
      {
        next: `to undo those later edits too, run 'git hyperion rollback ${target.id} -- PATH…'`,
        data: { paths: editedAgain },
      },
    )
  }
  const hasStaged = (path: TreePath): boolean =>
    readIndex(repository.gitDir).agreesAt(path, end.index.holderOf(path))
  return { hasFile: (path) => changed.has(path), hasStaged, check }
}

function both(a: Scope, b: Scope): Scope {
  return {
    hasFile: (path) => a.hasFile(path) && b.hasFile(path),
    hasStaged: (path) => a.hasStaged(path) && b.hasStaged(path),
    check: (chosen) => [a, b].forEach((scope) => scope.check?.(chosen)),
  }
}
