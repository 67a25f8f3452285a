// Finishes what a kill, a failed write or a power cut left half done.
import { uptime } from 'node:os'
import { readHead } from '../../git/refs/read.js'
import { indexFile } from '../../git/index/index-reader.js'
import { clearOwnLock } from '../../git/index/lock-file.js'
import { clearOwnRefLocks } from '../../git/refs/ref-locks.js'
import { CommandError } from '../../system/errors.js'
import { parentOf, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { resumeRewrite } from '../../worktree/rewrite/rewrite.js'
import { rewriteTargetOf } from './backups.js'
import { restoreIndex } from './index-entries.js'
import type { Hyperion } from '../session.js'
import type { Restoration } from '../store/log.js'
import type { Snapshot } from '../store/snapshot.js'

// A file's ctime is finer than the log's milliseconds.
const CLOCK_SLACK_MS = 2

/** For a command that only looks. Returns whether a restoration is unfinished. */
export function reportInterrupted({ store, warnings }: Hyperion): boolean {
  const restoration = store.log.unfinished()
  if (restoration)
    warnings.push(
      `${nameOf(restoration)} was interrupted; the next command that writes finishes it`,
    )
  return restoration !== undefined
}

/** Every command that writes calls this first. Returns what it finished. */
export async function finishInterrupted(hyperion: Hyperion): Promise<Restoration | undefined> {
  const { store, repository, warnings } = hyperion
  clearOwnLock(indexFile(repository), 'hyperion')
  await clearOwnRefLocks(repository)
  const restoration = store.log.unfinished()
  if (!restoration) return undefined
  const { target, saved, intent, indexPaths } = restoration
  const { skipped } = await resumeRewrite(rewriteTargetOf(hyperion), intent)
  if (indexPaths.length > 0 && readHead(repository).commit === intent.head) {
    const snapshotOf = (id: string): Snapshot => store.snapshotOf(store.row('WHERE id = ?', id)!)
    await restoreIndex(hyperion, snapshotOf(target), snapshotOf(saved), indexPaths)
  }
  store.log.markFinished()
  const left =
    skipped.length > 0 ? `, but for ${quoteList(skipped.map(pathText))}, edited since` : ''
  warnings.push(`${nameOf(restoration)} had been interrupted, and is now finished${left}`)
  return restoration
}

/** Writes again whatever the log holds from before this boot, in case it never reached the disk. */
export async function replayAfterPowerCut(hyperion: Hyperion): Promise<void> {
  const { log } = hyperion.store
  const oldest = log.finishedAt('min')
  if (oldest === undefined || (oldest !== null && oldest > Date.now() - 1000 * uptime())) return
  const rows = log.rows()
  for (const row of rows) log.rewriteFiles(row)
  for (const { restoration, finishedAt } of rows) {
    if (!restoration || finishedAt === null) continue
    // Whatever has been touched since is the user's own doing.
    const isUntouched = ({ path }: { path: TreePath }): boolean =>
      lastTouched(hyperion.repository.root, path) <= finishedAt + CLOCK_SLACK_MS
    const { steps, moves = [], head } = restoration.intent
    try {
      await resumeRewrite(rewriteTargetOf(hyperion), {
        head,
        steps: steps.filter(isUntouched),
        moves: moves.filter(isUntouched),
      })
    } catch (error) {
      if (!(error instanceof CommandError)) throw error
      hyperion.warnings.push(
        `after a restart, ${nameOf(restoration)} may be incomplete: ${error.message}`,
      )
    }
  }
  log.settle()
}

function lastTouched(root: string, path: TreePath): number {
  return statPath(root, path)?.ctimeMs ?? (path ? lastTouched(root, parentOf(path)) : Infinity)
}

function nameOf({ kind, target }: Restoration): string {
  return kind === 'redo' ? 'a redo' : `the rollback to ${target}`
}
