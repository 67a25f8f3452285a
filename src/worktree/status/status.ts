// "How does this working tree differ from that Git tree?", at a cost that follows what changed.
// Requests and answers are plain data, so that the resident server can answer for any process.
import type { GitEntry } from '../../git/objects/entry.js'
import type { Repository } from '../../git/repository/repository.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from '../files/entry.js'

export interface StatusRequest {
  /** The working tree to look at. Its index says which ignored files are tracked. */
  repository: Repository
  /** The Git tree to compare with. */
  tree: string
  /** Where this working tree's stat cache is kept between processes. The folder must exist. */
  statCacheFile: string
  /** An untracked file above this size is reported as `oversize`, unread. */
  maxFileSize: number
  /** Looks at every path, whatever the watcher says. */
  scan?: boolean
  /**
   * Passes over an unreadable path of which the tree has nothing, as Git does. Otherwise it is an
   * error, as befits a worktree whose files will be deleted once they are believed to be saved.
   */
  skipsUnreadable?: boolean
}

export interface Difference {
  path: TreePath
  inTree: GitEntry | undefined
  /**
   * Undefined if `git add -A` would find nothing here. A nested repository or a submodule with a
   * checkout is always reported, at its own path, as `gitdir` or `gitfile`, and is not entered.
   */
  onDisk: Entry | undefined
}

export interface WorktreeStatus {
  /**
   * Where raw bytes, type or executable bit differ from the tree, in path order. No conversion is
   * applied, so a file that a filter changes is always listed. Absent skip-worktree paths, and
   * gitlinks that are a plain directory on disk, are not.
   */
  differences: Difference[]
  /** Ignored untracked paths. An ignored directory with nothing tracked in it is listed alone. */
  ignored: TreePath[]
  /** Directories with nothing at all in them, which Git does not see. */
  emptyDirectories: TreePath[]
}

export interface StatusReader {
  status(request: StatusRequest): Promise<WorktreeStatus>
  /** Stops watching a working tree. Its stat cache file stays. */
  forget(root: string): Promise<void>
}
