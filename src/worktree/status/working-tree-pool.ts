// The worktrees whose stat caches a process keeps in memory, each used by one caller at a time.
import { existsSync } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { objectFormatOf, type Repository } from '../../git/repository/repository.js'
import { UsageError } from '../../system/errors.js'
import { FsmonitorSource } from '../sources/fsmonitor.js'
import { InotifySource } from '../sources/inotify.js'
import { type ChangeSource, scanSource } from '../sources/source.js'
import { WorkingTree } from './working-tree.js'

interface PooledWorktree {
  root: string
  worktree: WorkingTree | undefined
  queue: Promise<unknown>
  usedAt: number
}

const UNSAVED_LIMIT = 5000
const SAVE_DELAY_MS = 300
const CATCH_UP_MS = 10
const UNUSED_FOR_MS = 30 * 60_000

export class WorkingTreePool {
  private readonly worktrees = new Map<string, PooledWorktree>()

  /** `watch` is for a long-lived process, which saves stat caches when idle, not after each use. */
  constructor(readonly watch: boolean) {}

  use<T>(
    repository: Repository,
    statCacheFile: string,
    action: (worktree: () => WorkingTree) => Promise<T>,
  ): Promise<T> {
    const { root, gitDir, env } = repository
    // A repository can be made anew around the same files, with other ids.
    const format = objectFormatOf(repository)
    const key = [root, gitDir, format.name, statCacheFile, env.HOP_WATCHER].join('\0')
    let pooled = this.worktrees.get(key)
    if (!pooled) {
      pooled = { root, worktree: undefined, queue: Promise.resolve(), usedAt: 0 }
      this.worktrees.set(key, pooled)
    }
    pooled.usedAt = Date.now()
    return enqueue(pooled, async () => {
      const source = (): ChangeSource => (this.watch ? chooseSource(repository) : scanSource)
      const result = await action(
        () => (pooled.worktree ??= new WorkingTree(repository, format, statCacheFile, source())),
      )
      if (!this.watch) pooled.worktree?.save()
      else if ((pooled.worktree?.statCache.unsaved ?? 0) >= UNSAVED_LIMIT) saveSoon(pooled)
      return result
    })
  }

  /** Hashes the files that a rewrite wrote once its command has ended, to spare the next command. */
  catchUpSoon(worktree: WorkingTree): void {
    if (worktree.source.name === 'inotify') this.refreshSoon(worktree, false)
  }

  /** Looks for writes that the watcher missed, once the command has ended. */
  scanSoon(worktree: WorkingTree): void {
    if (worktree.unscannedAt !== undefined) this.refreshSoon(worktree, true)
  }

  /**
   * Scans for changes that no watcher reports, saves stat caches, and frees unused worktrees. It
   * stops when there is other work, and next time begins with the worktrees that it did not reach.
   */
  async doIdleWork(isIdle: () => boolean): Promise<void> {
    for (const [key, pooled] of [...this.worktrees]) {
      await nextTurn()
      if (!isIdle()) return
      this.worktrees.delete(key)
      this.worktrees.set(key, pooled)
      const isWanted = Date.now() - pooled.usedAt < UNUSED_FOR_MS && existsSync(pooled.root)
      await enqueue(pooled, async () => {
        if (!isWanted) return saveAndClose(pooled)
        await refreshQuietly(pooled, true)
        pooled.worktree?.save()
      })
    }
  }

  /** Whether no watcher has anything to report, which costs far less to learn than a status. */
  isQuiet(): boolean {
    return [...this.worktrees.values()].every(
      ({ worktree }) => !worktree || worktree.source.isQuiet?.(),
    )
  }

  /** Stops watching one worktree, or all. */
  async forget(root?: string): Promise<void> {
    const worktrees = [...this.worktrees.values()].filter(
      (pooled) => root === undefined || pooled.root === root,
    )
    await Promise.all(worktrees.map((pooled) => enqueue(pooled, () => saveAndClose(pooled))))
  }

  private refreshSoon(worktree: WorkingTree, scan: boolean): void {
    const pooled = [...this.worktrees.values()].find((each) => each.worktree === worktree)
    if (!pooled) return
    setTimeout(() => void enqueue(pooled, () => refreshQuietly(pooled, scan)), CATCH_UP_MS).unref()
  }
}

/** The worktrees that this process watches, shared so that each is watched once. */
export const watchedWorktrees = new WorkingTreePool(true)

/** The platform's best source, or the one that HOP_WATCHER names. */
function chooseSource(repository: Repository): ChangeSource {
  const name =
    repository.env.HOP_WATCHER || (process.platform === 'linux' ? 'inotify' : 'fsmonitor')
  if (name === 'inotify') return new InotifySource(repository.root)
  if (name === 'fsmonitor') return new FsmonitorSource(repository)
  if (name === 'scan') return scanSource
  throw new UsageError('bad_setting', `HOP_WATCHER is '${name}'`, {
    next: 'set it to inotify, fsmonitor or scan, or unset it',
  })
}

function enqueue<T>(pooled: PooledWorktree, action: () => Promise<T> | T): Promise<T> {
  const result = pooled.queue.then(action)
  pooled.queue = result.catch(() => {})
  return result
}

/** A failed refresh invalidates every path, so the next command meets the same error. */
async function refreshQuietly({ worktree }: PooledWorktree, scan: boolean): Promise<void> {
  await worktree?.refresh({ rules: worktree.coverage, scan }).catch(() => {})
}

/** Saves the stat cache after the command has ended, so that other processes need not rehash. */
function saveSoon(pooled: PooledWorktree): void {
  setTimeout(() => void enqueue(pooled, () => pooled.worktree?.save()), SAVE_DELAY_MS).unref()
}

function saveAndClose(pooled: PooledWorktree): void {
  pooled.worktree?.save()
  pooled.worktree?.source.close()
  pooled.worktree = undefined
}
