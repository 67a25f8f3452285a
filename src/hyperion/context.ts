import type { Repository } from '../git/repository/repository.js'
import type { WorkingTree } from '../worktree/status/working-tree.js'
import type { HotBuffer } from './store/hot-buffer.js'
import type { Store } from './store/store.js'

export interface OpenOptions {
  /** Leaves the store open and the worktree watched, for a process that will ask again. */
  watch: boolean
  /** Looks at every path, whatever the watcher says. */
  scan?: boolean
  /** Has a rollback or redo scan too, if the worktree is small. */
  scansIfCheap?: boolean
  track?: string[]
  ignoredPatterns?: string[]
  buffer?: HotBuffer
}

/** One worktree and its store, open and locked for one command. */
export interface Hyperion {
  repository: Repository
  cwd: string
  options: OpenOptions
  store: Store
  /** The worktree's stat cache and watcher, loaded when first needed. */
  worktree(): WorkingTree
  /** What the user should hear besides the result, such as that an interrupted rollback was finished. */
  warnings: string[]
  /** Set while a patch is exported. */
  mustNotRunGit?: boolean
}
