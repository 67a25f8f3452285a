// Notices edits in the attempts' workspaces. It has watchers of its own, so that an open page asks
// nothing of the resident server, where the agents' commands run.
import { worktreeOf } from '../../../hop/attempts/workspace.js'
import { statusOf } from '../../../hop/checkout/files/worktree.js'
import type { Project } from '../../../hop/project.js'
import { digest } from '../../../system/digest.js'
import { toCommandError } from '../../../system/errors.js'
import { LocalStatusReader } from '../../../worktree/status/local-status.js'
import { WorkingTreePool } from '../../../worktree/status/working-tree-pool.js'

/** A status also sees a few changes that cause no event, such as those of the index. */
const TRUST_QUIET_MS = 10_000

export class WorkspaceWatch {
  private readonly pool = new WorkingTreePool(true)
  readonly statusReader = new LocalStatusReader(this.pool)
  private roots = new Set<string>()
  private last?: { stamp: string; at: number }

  /** Differs whenever a workspace's content does. `project` must use this watch's status reader. */
  async stamp(project: Project): Promise<string> {
    const at = performance.now()
    if (!this.last || at - this.last.at > TRUST_QUIET_MS || !this.pool.isQuiet())
      this.last = { stamp: digest(JSON.stringify(await this.differences(project))), at }
    return this.last.stamp
  }

  /** Call it after any other use of the status reader, which takes the watchers' events. */
  forgetStamp(): void {
    this.last = undefined
  }

  private async differences(project: Project): Promise<unknown> {
    const roots = new Set<string>()
    const statuses = project.attempts.withWorkspace().map(async (attempt) => {
      const open = worktreeOf(project, attempt)
      if (!open) return null
      roots.add(open.repository.root)
      return (await statusOf(open, project.states.get(attempt.headId).tree)).differences
    })
    const all = await Promise.all(
      statuses.map((status) => status.catch((error) => toCommandError(error).code)),
    )
    for (const root of this.roots) if (!roots.has(root)) await this.pool.forget(root)
    this.roots = roots
    return all
  }
}
