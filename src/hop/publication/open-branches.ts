// Which task branches the upstream has yet to take in. This goes by the remote-tracking refs, so it
// uses no network.
import { mergeCommits } from '../../git/diff/merge.js'
import { mergeBase } from '../../git/diff/ranges.js'
import { isAncestor, readCommit, writePrivateCommit } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readRef } from '../../git/refs/read.js'
import { branchAt, pushRemoteOf, type Upstream, upstreamOf } from '../../git/remotes/upstream.js'
import type { Repository } from '../../git/repository/repository.js'
import { gitText } from '../../git/repository/run.js'
import { LruCache } from '../../system/lru-cache.js'
import type { Project } from '../project.js'

export interface OpenBranch {
  name: string
  taskId: string | null
  attemptId: string | null
  /** The newest state that went to it. */
  stateId: string
  commit: string
  /** What it is to be merged into, such as `origin/main`. */
  upstream: string
  pushed: boolean
}

const answers = new LruCache<boolean>(256)

/** The task branches that still exist here, and whose work the upstream lacks. Writes no record. */
export async function unmergedTaskBranches(project: Project): Promise<OpenBranch[]> {
  return (await examineBranches(project)).open
}

/** Records the branches that the upstream holds, so that they need not be examined again. */
export async function rememberMergedBranches(project: Project): Promise<void> {
  project.taskBranches.markMerged((await examineBranches(project)).merged)
}

async function examineBranches(
  project: Project,
): Promise<{ open: OpenBranch[]; merged: string[] }> {
  const { repository, config } = project
  const open: OpenBranch[] = []
  const merged: string[] = []
  for (const { branch, state, commit } of project.taskBranches.lastPicks()) {
    const tip = readRef(repository, branch)
    const upstream = tip && (await upstreamOf(repository, config, state.branch!))
    if (!tip || !upstream) continue
    const theirs = readRef(repository, upstream.tracking)
    const key = [repository.commonDir, theirs, tip].join()
    const ask = async (): Promise<boolean> =>
      answers.set(key, !!theirs && (await holdsWork(repository, theirs, tip, state.id)))
    // A branch that cannot be examined, as in a read-only repository, stays on the list.
    if (answers.peek(key) ?? (await ask().catch(() => false))) {
      merged.push(commit)
      continue
    }
    const { id: stateId, taskId, attemptId } = state
    const remoteTip = readRef(repository, remoteBranchOf(project, branch, upstream).tracking)
    const pushed = !!remoteTip && (await isAncestor(repository, tip, remoteTip))
    const name = branchName(branch)
    open.push({ name, taskId, attemptId, stateId, commit: tip, upstream: upstream.name, pushed })
  }
  return { open, merged }
}

/** Whether `upstream` has the work of `tip`: merged, rebased or squashed. */
async function holdsWork(
  repository: Repository,
  upstream: string,
  tip: string,
  stateId: string,
): Promise<boolean> {
  const base = await mergeBase(repository, upstream, tip)
  if (!base || base === upstream || base === tip) return base === tip
  const trailer = ['--fixed-strings', `--grep=Hop-State: ${stateId}`]
  if (await gitText(repository, ['rev-list', '-1', ...trailer, upstream, `^${base}`, '--']))
    return true
  // A squash may have been given a new message.
  const [ours, theirs] = await Promise.all([upstream, tip].map((id) => readCommit(repository, id)))
  const squash = { tree: theirs!.tree, parents: [base], message: 'squash' }
  const squashed = await writePrivateCommit(repository, squash, 0)
  if ((await gitText(repository, ['cherry', upstream, squashed, base])).startsWith('-')) return true
  const { tree, conflicts } = await mergeCommits(repository, upstream, tip)
  return tree === ours!.tree && conflicts.length === 0
}

/** Where a task's branch is pushed. Git's own tracking ref also knows of pushes and pulls by hand. */
export function remoteBranchOf(
  { repository, config }: Project,
  branch: string,
  upstream: Upstream,
): Upstream {
  const remote = pushRemoteOf(config, branch) ?? upstream.remote
  const tracking = `refs/remotes/${remote}/${branchName(branch)}`
  const isTracked = !!config.text(`remote.${remote}.fetch`) && !!readRef(repository, tracking)
  return { ...branchAt(remote, branch), ...(isTracked && { tracking }) }
}
