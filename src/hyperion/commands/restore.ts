// What rollback and redo share: save what will be replaced, then rewrite the files and the index.
import { readIndex } from '../../git/index/index-reader.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { type CommandError, errorCode, RaceError } from '../../system/errors.js'
import { pathFromText, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { checkPlan, type Intent, type Move, rewrite } from '../../worktree/rewrite/rewrite.js'
import { watchedWorktrees } from '../../worktree/status/working-tree-pool.js'
import type { Change } from '../../worktree/files/entry.js'
import { CheckpointBuilder } from '../capture/checkpoint-builder.js'
import { restoreStagedBlobs } from '../capture/staged-blobs.js'
import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { type Left, unreadableIn } from '../left-paths.js'
import { warnOfMissedWrites } from '../missed-writes.js'
import { findDropped, rewriteTargetOf } from '../restore/backups.js'
import { refuseIfHistoryMoved } from '../restore/history-moved.js'
import { awaitFreeIndex, restoreIndex } from '../restore/index-entries.js'
import { type Activity, findObstacles, mayMove } from '../restore/obstacles.js'
import { movesFor, reverseMoves, stepsFor, withoutOccupied } from '../restore/plan.js'
import { type Decided, report, type Restored } from '../restore/report.js'
import { UnlockedPaths } from '../restore/unlocked-paths.js'
import { findWantedChanges, type Wanted } from '../restore/wanted-changes.js'
import { findStillWriting, stillWritten } from '../restore/writers.js'
import type { Undo } from '../store/checkpoints.js'
import type { Snapshot } from '../store/snapshot.js'

export type { Restored }

interface RestoreRequest extends Wanted {
  kind: 'rollback' | 'redo'
  moves?: Move[]
  filesOnly?: boolean
  dryRun?: boolean
  /** Runs in the transaction that saves what is to be replaced, as the checkpoint `saved`. */
  onRecord?(saved: Snapshot, left: Left): void
}

/** One try, with what the earlier ones found out. */
interface Try extends Activity {
  unlocked: UnlockedPaths
}

const MOST_TRIES = 4

/**
 * A file that changes after the worktree was read stops the first try, before any write. The next
 * one scans, and leaves whatever changes again, so that one busy file does not block the others.
 */
export async function restore(hyperion: Hyperion, request: RestoreRequest): Promise<Restored> {
  const activity: Activity = { disturbed: new Set(), changing: new Set() }
  for (let tries = 1; ; tries++) {
    const unlocked = new UnlockedPaths(hyperion)
    try {
      return await tryRestoring(hyperion, request, { ...activity, unlocked })
    } catch (error) {
      if (tries === MOST_TRIES || !(await noteActivity(hyperion, error, activity))) throw error
      hyperion = { ...hyperion, options: { ...hyperion.options, scan: true } }
    } finally {
      unlocked.relock()
    }
  }
}

/** Returns whether the error shows a writer that was not known yet, so that a new try may pass. */
async function noteActivity(
  { repository, worktree }: Hyperion,
  error: unknown,
  { disturbed, changing }: Activity,
): Promise<boolean> {
  const code = errorCode(error)
  if (code !== 'path_in_the_way' && code !== 'file_busy' && code !== 'edited_since') return false
  const { paths: names = [] } = ((error as CommandError).data ?? {}) as { paths?: string[] }
  const paths = names.map(pathFromText)
  const known = disturbed.size + changing.size
  // An edit after a turn is the user's to decide about, unless it is a log that never stops.
  if (code !== 'edited_since') for (const path of paths) disturbed.add(path)
  for (const path of await stillWritten(repository.root, worktree().statCache, paths))
    changing.add(path)
  return disturbed.size + changing.size > known
}

async function tryRestoring(
  hyperion: Hyperion,
  request: RestoreRequest,
  attempt: Try,
): Promise<Restored> {
  const { store, worktree } = hyperion
  const { target } = request
  const { unlocked } = attempt
  const { all, wanted, justRead } = await findWantedChanges(hyperion, request, unlocked)
  const decided = await decide(hyperion, request, wanted, attempt)
  const { changes, moves, indexPaths, left } = decided
  const plan = { steps: stepsFor(changes, moves), moves }
  const paths = plan.steps.map(({ path }) => path)
  if (!request.filesOnly) await refuseIfHistoryMoved(hyperion, request, [...paths, ...indexPaths])
  request.scope?.check?.(unlocked.asLocked(changes))
  if (request.scope) {
    const isWanted = new Set(wanted.map(({ path }) => path))
    warnOfMissedWrites(
      hyperion,
      all.filter(({ path }) => !isWanted.has(path)),
    )
  }

  const rewriteTarget = { ...rewriteTargetOf(hyperion), skipsChanged: attempt.disturbed.size > 0 }
  if (request.dryRun)
    for (const path of checkPlan(rewriteTarget, plan).changed) left.set(path, 'changing')
  if (request.dryRun || paths.length + indexPaths.length + moves.length === 0)
    return report(hyperion, decided, null)

  if (indexPaths.length > 0) {
    await awaitFreeIndex(hyperion)
    await restoreStagedBlobs(hyperion, target.index, indexPaths)
  }
  const builder = await CheckpointBuilder.prepare(hyperion, justRead)
  let saved!: Snapshot
  const record = (intent: Intent): TreePath[] => {
    stopIfCancelled()
    const planned = new Set(intent.steps.map(({ path }) => path))
    const undo: Undo = {
      paths: paths.filter((path) => planned.has(path)),
      indexPaths,
      moves: reverseMoves(moves),
    }
    saved = recordRestoration(hyperion, request, { ...attempt, left }, builder, undo, intent)
    unlocked.keep(intent.steps)
    // The worktree is about to equal the target, which the next comparison will likely use.
    worktree().statCache.setBaseline(
      target.id,
      new Map(all.map(({ path, before }) => [path, before])),
    )
    return paths.filter((path) => builder.changedWhileSaving.has(path))
  }
  const { skipped } = await rewrite(rewriteTarget, plan, record)
  await restoreIndex(hyperion, target, saved, indexPaths)
  store.log.markFinished()
  rewriteJournals(hyperion, [saved])
  watchedWorktrees.catchUpSoon(worktree())
  for (const path of skipped) left.set(path, 'changing')
  return report(hyperion, decided, saved.id)
}

/** Parts the wanted changes into those to undo and those to leave. */
async function decide(
  hyperion: Hyperion,
  request: RestoreRequest,
  wanted: Change[],
  activity: Activity,
): Promise<Decided> {
  const { root, gitDir } = hyperion.repository
  const { statCache } = hyperion.worktree()
  const { target, scope } = request
  const restaged = request.filesOnly ? [] : target.indexChanges(readIndex(gitDir))
  const wantedInIndex = scope ? restaged.filter(scope.hasStaged) : restaged
  const dropped = await findDropped(hyperion, request, wanted, wantedInIndex)
  const chosen = wanted.filter(({ path }) => !dropped.files.has(path))
  const moves = movesFor(chosen, (directory) => mayMove(root, directory), request.moves)
  const left = findObstacles(hyperion, { chosen, dropped: dropped.files, moves }, activity)
  const changes = withoutOccupied(chosen, moves, statCache, left)
  // What is in an unreadable directory may have changed, though its entry has not.
  for (const [path, problem] of scope ? [] : unreadableIn(statCache))
    if (target.get(path)?.kind === 'unreadable') left.set(path, problem)
  return {
    target,
    hasVersions: request.versions !== undefined,
    changes,
    moves,
    indexPaths: wantedInIndex.filter((path) => !dropped.staged.has(path)),
    dropped: [...new Set([...dropped.files, ...dropped.staged])].sort(),
    left,
    writers: findStillWriting(root, statCache, chosen),
  }
}

/** Saves what is to be replaced and logs the intent, in one durable transaction. */
function recordRestoration(
  { store, repository }: Hyperion,
  { kind, target, onRecord }: RestoreRequest,
  { unlocked, disturbed, left }: Try & { left: Left },
  builder: CheckpointBuilder,
  undo: Undo,
  planned: Intent,
): Snapshot {
  const saved = store.transaction(() => {
    const isUnchanged = ({ path }: Change): boolean => !builder.changedWhileSaving.has(path)
    const { snapshot } = builder.write({
      origin: 'redo',
      label: kind === 'redo' ? 'before redo' : `before rollback to ${target.id}`,
      restores: target.id,
      undo: kind === 'redo' ? undefined : undo,
      modes: unlocked.lockedModes(),
    })
    const intent = { ...planned, steps: planned.steps.filter(isUnchanged) }
    if (intent.steps.length < planned.steps.length && disturbed.size === 0)
      throw changedWhileSaved(planned.steps.filter((step) => !isUnchanged(step)))
    const [{ root }, { indexPaths }] = [repository, undo]
    store.log.append({ kind, target: target.id, saved: snapshot.id, root, intent, indexPaths })
    onRecord?.(snapshot, left)
    return snapshot
  })
  return store.remember(saved)
}

function changedWhileSaved(changes: Change[]): RaceError {
  const paths = changes.map(({ path }) => pathText(path))
  return new RaceError('file_busy', `${quoteList(paths)} changed while it was being saved`, {
    next: 'stop what is writing there, then run the command again',
    data: { paths },
  })
}
