import type { Repository } from '../git/repository/repository.js'
import type { WorkingTree } from '../worktree/status/working-tree.js'
import type { HotBuffer } from './store/hot-buffer.js'
import type { Store } from './store/store.js'

export interface OpenOptions {
  /** Keeps the store open and the tree watched afterwards, for a process that will ask again. */
  watch: boolean
  /** Looks at every path, whatever the watcher says. */
  scan?: boolean
  track?: string[]
  ignoredPatterns?: string[]
  buffer?: HotBuffer
}

/** One working tree and its store, open and locked for one command. */
export interface Hyperion {
  repository: Repository
  cwd: string
  options: OpenOptions
  store: Store
  /** Loaded when first needed. */
  tree(): WorkingTree
  /** What the user should hear besides the result, such as that an interrupted rollback was finished. */
  warnings: string[]
  /** Set while a patch is exported. */
  mustNotRunGit?: boolean
}
