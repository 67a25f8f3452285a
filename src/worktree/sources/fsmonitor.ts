import { askMonitor, NO_TOKEN, startMonitor } from '../../git/repository/fsmonitor.js'
import type { Repository } from '../../git/repository/repository.js'
import type { TreePath } from '../../system/tree-path.js'
import type { ChangeSource } from './source.js'

// A directory ends in `/`, and the daemon on Linux may also name one as `directory/.`.
const DIRECTORY_SUFFIX = /(^|\/)\.{0,2}(\/.*)?$/s

/** Git's `fsmonitor--daemon`, which is the fast path on macOS. */
export class FsmonitorSource implements ChangeSource {
  private token = NO_TOKEN
  private mayStart = true

  constructor(private readonly repository: Repository) {}

  get name(): 'fsmonitor' | 'scan' {
    return this.token === NO_TOKEN ? 'scan' : 'fsmonitor'
  }

  async changes(): Promise<Set<TreePath> | undefined> {
    const { gitDir } = this.repository
    let answer = await askMonitor(gitDir, this.token)
    if (!answer && this.mayStart) {
      await startMonitor(this.repository)
      answer = await askMonitor(gitDir, this.token)
    }
    const isFirst = this.token === NO_TOKEN
    // A daemon that failed to start is not started again. One that answered and later dies is.
    this.mayStart = answer !== undefined
    this.token = answer?.token ?? NO_TOKEN
    if (isFirst || !answer?.paths) return undefined
    return new Set(answer.paths.map((path) => path.replace(DIRECTORY_SUFFIX, '') as TreePath))
  }

  /** The daemon is Git's, and others may use it. It leaves when its worktree is deleted. */
  close(): void {}
}
