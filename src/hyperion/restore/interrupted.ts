// Finishes what a kill, a failed write or a power cut left half done.
import { uptime } from 'node:os'
import { indexFile } from '../../git/index/index-reader.js'
import { clearOwnLock } from '../../git/index/index-lock.js'
import { readHead } from '../../git/refs/read.js'
import { clearOwnRefLocks } from '../../git/refs/ref-locks.js'
import { CommandError } from '../../system/errors.js'
import { parentOf, pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { unlessUnreadable } from '../../worktree/files/unreadable.js'
import { resumeRewrite } from '../../worktree/rewrite/rewrite.js'
import type { Hyperion } from '../context.js'
import { rewriteJournals } from '../journals.js'
import { requireSameWorktree } from '../select.js'
import type { Restoration } from '../store/restoration-log.js'
import { rewriteTargetOf } from './backups.js'
import { restoreIndex } from './index-entries.js'

// A file's ctime is finer than the log's milliseconds.
const CLOCK_SLACK_MS = 2

/** For read-only commands: warns of an unfinished restoration. Returns whether there is one. */
export function reportInterrupted({ store, warnings }: Hyperion): boolean {
  const restoration = store.log.unfinished()
  const note = 'was interrupted; the next command that writes finishes it'
  if (restoration) warnings.push(`${describeRestoration(restoration)} ${note}`)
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
  const takenIn = store.checkpoints.read(saved, 'journal').workspaceRoot
  requireSameWorktree(repository.root, takenIn, saved)
  const { skipped } = await resumeRewrite(rewriteTargetOf(hyperion), intent)
  if (indexPaths.length > 0 && readHead(repository).commit === intent.head) {
    const [to, from] = [store.snapshotOf({ id: target }), store.snapshotOf({ id: saved })]
    await restoreIndex(hyperion, to, from, indexPaths)
  }
  store.log.markFinished()
  rewriteJournals(hyperion, [{ id: saved }])
  const left =
    skipped.length > 0 ? `, but for ${quoteList(skipped.map(pathText))}, edited since` : ''
  warnings.push(
    `${describeRestoration(restoration)} had been interrupted, and is now finished${left}`,
  )
  return restoration
}

/** Writes again whatever the log holds from before this boot, in case it never reached the disk. */
export async function replayAfterPowerCut(hyperion: Hyperion): Promise<void> {
  const { store, repository, warnings } = hyperion
  if (!store.log.hasFinishedBefore(Date.now() - 1000 * uptime())) return
  for (const { restoration, finishedAt } of store.log.rows()) {
    if (finishedAt === null || restoration.root !== repository.root) continue
    // Whatever has been touched since is the user's own doing.
    const isUntouched = ({ path }: { path: TreePath }): boolean =>
      (unlessUnreadable(() => lastTouched(repository.root, path)) ?? Infinity) <=
      finishedAt + CLOCK_SLACK_MS
    const { steps, moves = [], head } = restoration.intent
    const intent = { head, steps: steps.filter(isUntouched), moves: moves.filter(isUntouched) }
    await resumeRewrite(rewriteTargetOf(hyperion), intent).catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error
      warnings.push(
        `after a restart, ${describeRestoration(restoration)} may be incomplete: ${error.message}`,
      )
    })
  }
  store.log.settle(repository.root)
}

function lastTouched(root: string, path: TreePath): number {
  return statPath(root, path)?.ctimeMs ?? (path ? lastTouched(root, parentOf(path)) : Infinity)
}

function describeRestoration({ kind, target }: Restoration): string {
  return kind === 'redo' ? 'a redo' : `the rollback to ${target}`
}
