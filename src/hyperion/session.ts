// Opens a working tree's store and ledger for one operation, under the store's lock.
import { type Caller, openRepository, type Repository } from '../git/repository/repository.js'
import { CommandError } from '../system/errors.js'
import { tryLock, withLock } from '../system/lock.js'
import { ensureStateFolder, findStateFolder } from '../worktree/state-folder.js'
import { TreePool, watchedTrees } from '../worktree/status/tree-pool.js'
import type { WorkingTree } from '../worktree/status/working-tree.js'
import type { HotBuffer } from './store/hot-buffer.js'
import { replayAfterPowerCut } from './restore/interrupted.js'
import { Store } from './store/store.js'

export interface SessionOptions {
  /** Keeps the store open and the tree watched afterwards, for a process that will ask again. */
  watch: boolean
  /** Looks at every path, whatever the watcher says. */
  scan?: boolean
  track?: string[]
  ignoredPatterns?: string[]
  buffer?: HotBuffer
}

/** What every engine function takes. */
export interface Hyperion {
  repository: Repository
  cwd: string
  options: SessionOptions
  store: Store
  /** Loaded when first needed. */
  tree(): WorkingTree
  /** What the user should hear besides the result, such as that an interrupted rollback was finished. */
  warnings: string[]
}

type Action<T> = (hyperion: Hyperion) => Promise<T> | T

const SETTLE_AFTER_MS = 1000
const LONGEST_LOG = 512
const open = new Map<string, { store: Store; settling: NodeJS.Timeout }>()

/** Sets the state folder up if need be. */
export async function withHyperion<T>(
  caller: Caller,
  options: SessionOptions,
  action: Action<T>,
): Promise<T> {
  const repository = openRepository(caller)
  return enter(repository, ensureStateFolder(repository, '.hyperion'), caller, options, action)
}

/** Where no checkpoint was ever taken, writes nothing and gives `otherwise`. */
export async function withCheckpoints<T>(
  caller: Caller,
  options: SessionOptions,
  action: Action<T>,
  otherwise: () => T = noCheckpoint,
): Promise<T> {
  const repository = openRepository(caller)
  const folder = findStateFolder(repository, '.hyperion')
  return folder ? enter(repository, folder, caller, options, action) : otherwise()
}

export function noCheckpoint(): never {
  throw new CommandError('unknown_checkpoint', 'there is no checkpoint to use', {
    next: "take one with 'git hyperion checkpoint', or pick one from 'git hyperion list'",
  })
}

/** Syncs and closes one working tree's store, or all that this process has open. */
export async function closeStores(root?: string): Promise<void> {
  for (const [folder, { store }] of open) {
    if (root !== undefined && folder !== `${root}/.hyperion`) continue
    if (!store.isCurrent()) close(folder)
    else await withLock(lockOf(folder), () => close(folder))
  }
}

export function lockOf(folder: string): string {
  return `${folder}/lock`
}

function enter<T>(
  repository: Repository,
  folder: string,
  { cwd }: Caller,
  options: SessionOptions,
  action: Action<T>,
): Promise<T> {
  const pool = options.watch ? watchedTrees : new TreePool(false)
  return withLock(lockOf(folder), () =>
    pool.use(repository, `${folder}/ledger`, async (tree) => {
      const wasOpen = open.has(folder)
      const store = await storeAt(folder)
      const hyperion: Hyperion = { repository, cwd, options, store, tree, warnings: [] }
      try {
        if (!wasOpen) await replayAfterPowerCut(hyperion)
      } catch (error) {
        close(folder, false)
        throw error
      }
      try {
        return await action(hyperion)
      } finally {
        if (!options.watch && !wasOpen) close(folder)
        else if (store.log.length() >= LONGEST_LOG) settle(store)
      }
    }),
  )
}

async function storeAt(folder: string): Promise<Store> {
  const known = open.get(folder)
  if (known?.store.isCurrent()) {
    known.settling.refresh()
    return known.store
  }
  close(folder)
  const store = await Store.open(folder)
  open.set(folder, { store, settling: setTimeout(settleIfFree, SETTLE_AFTER_MS, store).unref() })
  return store
}

function close(folder: string, mayDropLog = true): void {
  const known = open.get(folder)
  if (!known) return
  open.delete(folder)
  clearTimeout(known.settling)
  if (mayDropLog) settle(known.store)
  known.store.db.close()
}

function settleIfFree(store: Store): void {
  try {
    const lock = tryLock(lockOf(store.folder))
    if (!lock) return void open.get(store.folder)?.settling.refresh()
    settle(store)
    lock.release()
  } catch {
    // The folder is gone.
  }
}

function settle(store: Store): void {
  try {
    if (store.isCurrent()) store.log.settle()
  } catch {
    // The log then stays, and what it describes is as safe as before.
  }
}
