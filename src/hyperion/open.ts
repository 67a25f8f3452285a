// Opens a worktree's store and stat cache for one operation, under the store's lock.
import { existsSync, mkdirSync } from 'node:fs'
import {
  type Caller,
  objectFormatOf,
  openRepository,
  type Repository,
} from '../git/repository/repository.js'
import { tryLock, withLock } from '../system/lock.js'
import { removeAbandonedStaging } from '../worktree/rewrite/mounts.js'
import { WorkingTreePool, watchedWorktrees } from '../worktree/status/working-tree-pool.js'
import type { Hyperion, OpenOptions } from './context.js'
import { hasOldStore, moveOldStore } from './migration.js'
import { replayAfterPowerCut } from './restore/interrupted.js'
import { relockAfterKill } from './restore/unlocked-paths.js'
import { noCheckpoint } from './select.js'
import { Store, storeFolderOf } from './store/store.js'

export type { Hyperion }

interface OpenStore {
  store: Store
  root: string
  /** Syncs the files of recent rollbacks once the store has been idle for a moment. */
  settling: NodeJS.Timeout
}

export type Action<T> = (hyperion: Hyperion) => Promise<T> | T

const SETTLE_AFTER_MS = 1000
const MAX_LOG_ROWS = 512
const STAT_CACHE_FILE = 'ledger'
const open = new Map<string, OpenStore>()

/** Runs `action` on the caller's store, which is created if need be. */
export async function withHyperion<T>(
  caller: Caller,
  options: OpenOptions,
  action: Action<T>,
): Promise<T> {
  return withStore(openRepository(caller), caller, options, action)
}

/** As `withHyperion`, but where there is no store, it writes nothing and returns `otherwise()`. */
export async function withCheckpoints<T>(
  caller: Caller,
  options: OpenOptions,
  action: Action<T>,
  otherwise: () => T = noCheckpoint,
): Promise<T> {
  const repository = openRepository(caller)
  const hasStore = existsSync(storeFolderOf(repository)) || hasOldStore(repository)
  return hasStore ? withStore(repository, caller, options, action) : otherwise()
}

/** Syncs and closes one worktree's store, or all that this process has open. */
export async function closeStores(root?: string): Promise<void> {
  for (const [folder, known] of open) {
    if (root !== undefined && known.root !== root) continue
    if (!known.store.isCurrent()) close(folder)
    else await withLock(storeLockOf(folder), () => close(folder))
  }
}

export function storeLockOf(folder: string): string {
  return `${folder}/lock`
}

/** Takes the lock, and brings the store up to date after an upgrade, a kill or a power cut. */
function withStore<T>(
  repository: Repository,
  { cwd }: Caller,
  options: OpenOptions,
  action: Action<T>,
): Promise<T> {
  const folder = storeFolderOf(repository)
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 })
  const pool = options.watch ? watchedWorktrees : new WorkingTreePool(false)
  return withLock(storeLockOf(folder), () =>
    pool.use(repository, `${folder}/${STAT_CACHE_FILE}`, async (worktree) => {
      const wasOpen = open.has(folder)
      const store = await storeAt(folder, repository)
      const hyperion: Hyperion = { repository, cwd, options, store, worktree, warnings: [] }
      try {
        removeAbandonedStaging(repository)
        relockAfterKill(hyperion)
        const mustMigrate = hasOldStore(repository)
        if (mustMigrate) await moveOldStore(hyperion)
        if (mustMigrate || !wasOpen) await replayAfterPowerCut(hyperion)
      } catch (error) {
        close(folder, false)
        throw error
      }
      try {
        return await action(hyperion)
      } finally {
        if (!options.watch && !wasOpen) close(folder)
        else if (store.log.length() >= MAX_LOG_ROWS) settle(folder)
      }
    }),
  )
}

async function storeAt(folder: string, repository: Repository): Promise<Store> {
  const { root } = repository
  const known = open.get(folder)
  if (known?.root === root && known.store.isCurrent()) {
    known.settling.refresh()
    return known.store
  }
  close(folder)
  const store = await Store.open(folder, objectFormatOf(repository))
  const settling = setTimeout(settleIfFree, SETTLE_AFTER_MS, folder).unref()
  open.set(folder, { store, root, settling })
  return store
}

function close(folder: string, mayDropLog = true): void {
  const known = open.get(folder)
  if (!known) return
  if (mayDropLog) settle(folder)
  open.delete(folder)
  clearTimeout(known.settling)
  known.store.close()
}

function settleIfFree(folder: string): void {
  try {
    const lock = tryLock(storeLockOf(folder))
    if (!lock) return void open.get(folder)?.settling.refresh()
    settle(folder)
    lock.release()
  } catch {
    // The folder is gone.
  }
}

function settle(folder: string): void {
  const known = open.get(folder)
  try {
    if (known?.store.isCurrent()) known.store.settle(known.root)
  } catch {
    // The log then stays, and what it describes is as safe as before.
  }
}
