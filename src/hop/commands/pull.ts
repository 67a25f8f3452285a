// Merges the upstream's new commits into the accepted line, as one more input.
import { mergeBase } from '../../git/diff/ranges.js'
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import type { Upstream } from '../../git/remotes/upstream.js'
import { RefusedError } from '../../system/errors.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { checkCommand } from '../checks/run-check.js'
import { type Accepted, acceptInput } from '../landing/accept-input.js'
import { catchUp } from '../landing/catch-up.js'
import type { Gates } from '../landing/hooks-and-check.js'
import { withHopLock } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { type Published, withAutomaticPush } from '../publication/publish.js'
import { fetchUpstream, requireUpstream } from '../publication/upstream.js'
import { isUnborn } from '../store/unborn.js'

export interface PullOptions extends Omit<Gates, 'check'> {
  /** The check. By default, `hop.check` for a merge, and none for a fast-forward. */
  command?: string[]
}

export interface Pulled extends Accepted {
  upstream: string
  how: 'up_to_date' | 'fast_forward' | 'merge'
}

export async function pull(
  project: Project,
  options: PullOptions = {},
): Promise<Pulled & Published> {
  requireWriteAccess(project.repository)
  const branch = targetBranch(project)
  const upstream = await requireUpstream(project, branch)
  const commit = await fetchUpstream(project, upstream)
  const pulled = await withHopLock(project, 'landing', () =>
    takeCommit(project, { branch, upstream, commit }, options),
  )
  return withAutomaticPush(project, pulled)
}

async function takeCommit(
  project: Project,
  { branch, upstream, commit }: { branch: string; upstream: Upstream; commit: string },
  { command = [], ...gates }: PullOptions,
): Promise<Pulled> {
  const { repository } = project
  const { head, sync } = await catchUp(project, branch)
  if (await isAncestor(repository, commit, head.commit)) {
    return { state: head, sync, evidenceReused: false, upstream: upstream.name, how: 'up_to_date' }
  }
  const base = isUnborn(head.commit)
    ? head.commit
    : await mergeBase(repository, head.commit, commit)
  if (!base) throw unrelated(branch, upstream)
  const theirs = await readCommit(repository, commit)
  const common = await readCommit(repository, base)
  // Commit hooks and `hop.check` apply only to a merge: a fast-forward makes no new commit.
  const isMerge = base !== head.commit
  const argv = isMerge || command.length > 0 ? checkCommand(project.config, command) : undefined
  const accepted = await acceptInput(project, {
    ...gates,
    branch,
    intoRoot: true,
    input: { kind: 'remote', commit, tree: theirs.tree, baseTree: common.tree },
    labels: { summary: `Merge '${upstream.name}' into ${branchName(branch)}` },
    check: argv && { argv, stateId: head.id },
    noVerify: gates.noVerify || !isMerge,
  })
  const how = accepted.state.commit === commit ? 'fast_forward' : 'merge'
  return { ...accepted, upstream: upstream.name, how }
}

function unrelated(branch: string, { name }: Upstream): RefusedError {
  const message = `'${name}' shares no history with '${branchName(branch)}'`
  return new RefusedError('unrelated_histories', message, {
    next: "in a shallow clone, run 'git fetch --unshallow' and pull again; to join them anyway, run 'git pull --no-rebase --allow-unrelated-histories'",
  })
}
