// What rollback and redo share: save what will be replaced, then rewrite the files and the index.
import { readIndex } from '../../git/index/index-reader.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { errorCode, RaceError } from '../../system/errors.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { isDotGit } from '../../worktree/files/entry.js'
import { checkPlan, type Intent, type Move, rewrite } from '../../worktree/rewrite/rewrite.js'
import { watchedWorktrees } from '../../worktree/status/working-tree-pool.js'
import { CheckpointBuilder } from '../capture/checkpoint-builder.js'
import { restoreStagedBlobs } from '../capture/staged-blobs.js'
import {
  type Changes,
  changesSince,
  readGrownFiles,
  refreshWorktree,
  summarize,
  unprotectedIn,
} from '../changes.js'
import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import type { Undo } from '../store/checkpoints.js'
import type { Snapshot } from '../store/snapshot.js'
import { findDropped, rewriteTargetOf } from '../restore/backups.js'
import { refuseIfHistoryMoved } from '../restore/history-moved.js'
import { awaitFreeIndex, restoreIndex } from '../restore/index-entries.js'
import {
  lostGitDirs,
  movesFor,
  reverseMoves,
  stepsFor,
  withNeighbours,
  withoutOccupied,
} from '../restore/plan.js'
import type { Scope } from '../restore/scopes.js'
import { coveringVersions, type Versions, withVersions } from '../restore/versions.js'

/** `created`, `modified` and `deleted` are the changes that were undone. */
export interface Restored extends Changes {
  checkpointId: string
  /** The checkpoint that holds what was replaced. Null if nothing was, or in a dry run. */
  savedAs: string | null
  /** Paths whose index entries were put back. */
  staged: string[]
  /** Untracked files above the size limit that have changed, and were left as they are. */
  unprotected: string[]
  /** Large files whose backups were dropped for the store's size limit. They were left as they are. */
  dropped: string[]
  /** Repositories that had appeared, and where each now is. */
  movedAside: { path: string; to: string }[]
}

interface RestoreRequest {
  kind: 'rollback' | 'redo'
  target: Snapshot
  /** The paths to restore; by default, all. */
  scope?: Scope
  /** Paths that go back to another checkpoint than `target`. */
  versions?: Versions
  moves?: Move[]
  filesOnly?: boolean
  dryRun?: boolean
  /** Runs in the transaction that saves what is to be replaced, as the checkpoint `saved`. */
  onRecord?(saved: Snapshot): void
}

const TRIES = 3

export async function restore(hyperion: Hyperion, request: RestoreRequest): Promise<Restored> {
  for (let tries = 1; ; tries++) {
    try {
      return await tryRestoring(hyperion, request)
    } catch (error) {
      // A file that changed after the worktree was read is in the way only until it is read again.
      const mayPass = errorCode(error) === 'path_in_the_way' || errorCode(error) === 'file_busy'
      if (!mayPass || tries === TRIES) throw error
      if (tries > 1) hyperion = { ...hyperion, options: { ...hyperion.options, scan: true } }
    }
  }
}

async function tryRestoring(hyperion: Hyperion, request: RestoreRequest): Promise<Restored> {
  const { store, repository } = hyperion
  const { target, scope, filesOnly, versions = new Map() } = request
  const rules = coveringVersions(store.coverageOf(target), versions)
  const justRead = await refreshWorktree(hyperion, rules)
  const { statCache } = hyperion.worktree()
  readGrownFiles(hyperion, withVersions([], versions, statCache))
  const all = await changesSince(hyperion, target)
  const differing = withVersions(all, versions, statCache)
  const wanted = scope ? withNeighbours(differing, scope.hasFile) : differing
  const restaged = filesOnly ? [] : target.indexChanges(readIndex(repository.gitDir))
  const wantedInIndex = scope ? restaged.filter(scope.hasStaged) : restaged
  const dropped = await findDropped(hyperion, target, versions, wanted, wantedInIndex)
  const chosen = wanted.filter(({ path }) => !dropped.files.has(path))
  const indexPaths = wantedInIndex.filter((path) => !dropped.staged.has(path))
  const moves = movesFor(chosen, request.moves)
  const changes = withoutOccupied(chosen, moves, statCache)
  const plan = { steps: stepsFor(changes, moves), moves }
  const paths = plan.steps.map(({ path }) => path)
  if (!filesOnly) await refuseIfHistoryMoved(hyperion, request, [...paths, ...indexPaths])
  scope?.check?.(changes)

  const rewriteTarget = rewriteTargetOf(hyperion)
  const aside = store.asideFolder
  const restored: Restored = {
    checkpointId: target.id,
    savedAs: null,
    ...summarize(changes),
    staged: indexPaths.map(pathText),
    unprotected: unprotectedIn(changes),
    dropped: [...new Set([...dropped.files, ...dropped.staged])].sort().map(pathText),
    movedAside: moves
      .filter(({ direction, path }) => direction === 'out' && !isDotGit(path))
      .map(({ path, parked }) => ({ path: pathText(path), to: `${aside}/${pathText(parked)}` })),
  }
  if (restored.dropped.length > 0) {
    const names = quoteList(restored.dropped, Infinity)
    hyperion.warnings.push(
      `cannot restore ${names}: the backup was dropped to stay within hyperion.maxStoreSize`,
    )
  }
  const lost = lostGitDirs(changes, moves).map(pathText)
  if (lost.length > 0 && paths.length > 0)
    hyperion.warnings.push(`the '.git' of ${quoteList(lost)} is gone; only files can be restored`)
  if (request.dryRun) checkPlan(rewriteTarget, plan)
  if (request.dryRun || paths.length + indexPaths.length + moves.length === 0) return restored

  if (indexPaths.length > 0) {
    await awaitFreeIndex(hyperion)
    await restoreStagedBlobs(hyperion, target.index, indexPaths)
  }
  const undo: Undo = { paths, indexPaths, moves: reverseMoves(moves) }
  const builder = await CheckpointBuilder.prepare(hyperion, justRead)
  let saved!: Snapshot
  const record = (intent: Intent): void => {
    stopIfCancelled()
    saved = recordRestoration(hyperion, request, builder, undo, intent)
    // The worktree is about to equal the target, which the next comparison will likely use.
    statCache.setBaseline(target.id, new Map(all.map(({ path, before }) => [path, before])))
  }
  const { skipped } = await rewrite(rewriteTarget, plan, record)
  await restoreIndex(hyperion, target, saved, indexPaths)
  store.log.markFinished()
  rewriteJournals(hyperion, [saved])
  watchedWorktrees.catchUpSoon(hyperion.worktree())
  if (skipped.length > 0)
    throw changedMeanwhile('changed_meanwhile', skipped, 'all else was restored')
  return { ...restored, savedAs: saved.id }
}

/** Saves what is to be replaced and logs the intent, in one durable transaction. */
function recordRestoration(
  { store, repository }: Hyperion,
  { kind, target, onRecord }: RestoreRequest,
  builder: CheckpointBuilder,
  undo: Undo,
  intent: Intent,
): Snapshot {
  const saved = store.transaction(() => {
    const { snapshot } = builder.write({
      origin: 'redo',
      label: kind === 'redo' ? 'before redo' : `before rollback to ${target.id}`,
      restores: target.id,
      undo: kind === 'redo' ? undefined : undo,
    })
    const busy = undo.paths.filter((path) => builder.changedWhileSaving.has(path))
    if (busy.length > 0) throw changedMeanwhile('file_busy', busy, 'nothing was restored')
    if (kind === 'redo') store.checkpoints.markRedone(target.id)
    const [{ root }, { indexPaths }] = [repository, undo]
    store.log.append({ kind, target: target.id, saved: snapshot.id, root, intent, indexPaths })
    onRecord?.(snapshot)
    return snapshot
  })
  return store.remember(saved)
}

function changedMeanwhile(code: string, paths: TreePath[], outcome: string): RaceError {
  const names = paths.map(pathText)
  return new RaceError(code, `${quoteList(names)} changed during the restore; ${outcome}`, {
    next: 'stop what is writing there, then run the command again',
    data: { paths: names },
  })
}
