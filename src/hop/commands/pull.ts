// Merges the upstream's new commits into the accepted line, as one more input.
import { mergeBase } from '../../git/diff/ranges.js'
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import type { Upstream } from '../../git/remotes/upstream.js'
import { RefusedError } from '../../system/errors.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { acceptInTurn } from '../landing/accept-input.js'
import type { Accepted, AcceptRequest } from '../landing/accept-request.js'
import { catchUp, type CaughtUp } from '../landing/catch-up.js'
import { checkFor, type Gates } from '../landing/pass-checks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { type Published, withAutomaticPush } from '../publication/publish.js'
import { fetchUpstream, requireUpstream } from '../publication/upstream.js'
import type { State } from '../store/state-format.js'
import { isUnborn } from '../store/unborn.js'

export interface PullOptions extends Omit<Gates, 'check' | 'monitor'> {
  /** A check to pass as well as `hop.check`. Without it, a fast-forward is not checked. */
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
  const title = `Pull '${upstream.name}'`
  const ticket = {
    kind: 'pull',
    attemptId: null,
    stateId: null,
    title,
    branch,
    batchKey: null,
  } as const
  let caughtUp!: CaughtUp
  const accepted = await acceptInTurn(project, ticket, async () => {
    caughtUp = await catchUp(project, branch)
    return requestFor(project, caughtUp.head, { upstream, commit }, options)
  })
  const { head, sync } = caughtUp
  const how = !accepted ? 'up_to_date' : accepted.state.commit === commit ? 'fast_forward' : 'merge'
  const result = accepted ?? { state: head, sync, evidenceReused: false }
  return withAutomaticPush(project, { ...result, upstream: upstream.name, how } as const)
}

/** Undefined if `head` has the upstream's commit already. */
async function requestFor(
  project: Project,
  head: State,
  { upstream, commit }: { upstream: Upstream; commit: string },
  { command = [], ...gates }: PullOptions,
): Promise<AcceptRequest | undefined> {
  const { repository } = project
  const branch = head.branch!
  if (await isAncestor(repository, commit, head.commit)) return undefined
  const base = isUnborn(head.commit)
    ? head.commit
    : await mergeBase(repository, head.commit, commit)
  if (!base) throw unrelated(branch, upstream)
  const theirs = await readCommit(repository, commit)
  const common = await readCommit(repository, base)
  // Commit hooks and `hop.check` apply only to a merge: a fast-forward makes no new commit.
  const isMerge = base !== head.commit
  return {
    ...gates,
    branch,
    intoRoot: true,
    input: { kind: 'remote', commit, tree: theirs.tree, baseTree: common.tree },
    labels: { summary: `Merge '${upstream.name}' into ${branchName(branch)}` },
    check: isMerge || command.length > 0 ? checkFor(project, head.id, command) : undefined,
    noVerify: gates.noVerify || !isMerge,
  }
}

function unrelated(branch: string, { name }: Upstream): RefusedError {
  const message = `'${name}' shares no history with '${branchName(branch)}'`
  return new RefusedError('unrelated_histories', message, {
    next: "in a shallow clone, run 'git fetch --unshallow' and pull again; to join them anyway, run 'git pull --no-rebase --allow-unrelated-histories'",
  })
}
