// One task as an ordinary branch on the upstream's tip, for a pull request. The accepted line and
// the root are left alone.
import { branchName } from '../../git/refs/branch-name.js'
import { readRef } from '../../git/refs/read.js'
import { type Upstream, withoutCredentials } from '../../git/remotes/upstream.js'
import { digest } from '../../system/digest.js'
import { errorCode } from '../../system/errors.js'
import { shellWord } from '../../system/shell-word.js'
import type { GateResults, Gates } from '../landing/pass-checks.js'
import { withHopLock } from '../locks.js'
import type { Project } from '../project.js'
import type { Publication } from '../store/publications.js'
import type { State } from '../store/state-format.js'
import { extendBranch } from './extend-branch.js'
import { remoteBranchOf } from './open-branches.js'
import { announceCommit } from './post-commit.js'
import type { Published } from './publish.js'
import { type Initiator, pushUnlessHeld, withNetworkLock } from './push-commit.js'
import { storePublication } from './status.js'
import { fetchUpstream, requireUpstream } from './upstream.js'
import { type Outgoing, publicationFor } from './verdict.js'

export interface TaskBranch {
  name: string
  commit: string
  /** What it starts from, such as `origin/main`. */
  upstream: string
  /** False if the remote could not be reached, so that its tip is as last fetched. */
  fetched: boolean
  commitsAdded: number
}

export interface Branched extends GateResults, Partial<Published> {
  /** The state by which the user named the task. */
  state: State
  branch: TaskBranch
}

interface BranchRequest {
  name: string
  state: State
  /** The branch whose upstream it starts from. */
  target: string
  gates: Gates
  /** Who wants the branch pushed. With none, it stays local. */
  initiator?: Initiator
}

const MAX_SLUG_LENGTH = 40

/** What `land` does with `hop.land=branch`. */
export async function landOnBranch(
  project: Project,
  proposal: State,
  target: string,
  gates: Gates,
): Promise<Branched & Published> {
  const name = branchName(
    project.taskBranches.ofTask(proposal.taskId) ?? defaultBranchName(proposal),
  )
  const request = { name, state: proposal, target, gates, initiator: 'automatic' } as const
  return (await branchOff(project, request)) as Branched & Published
}

export async function branchOff(project: Project, request: BranchRequest): Promise<Branched> {
  const { name, state, initiator } = request
  const ref = `refs/heads/${name}`
  const upstream = await requireUpstream(project, request.target)
  const { tip, fetched } = await tipOf(project, upstream)
  const lock = `branch-${digest(ref).slice(0, 12)}`
  const { commit, commitsAdded, ...checked } = await withHopLock(project, lock, () =>
    extendBranch(project, ref, tip, state, request.gates),
  )
  const branch = { name, commit, upstream: upstream.name, fetched, commitsAdded }
  const announced = async (publication?: Publication): Promise<Branched> => {
    const made = { branch: ref, commit, attemptId: state.attemptId }
    const notes = [...(checked.notes ?? []), ...(await announceCommit(project, made, publication))]
    return { state, branch, ...checked, notes: notes.length > 0 ? notes : undefined, publication }
  }
  if (!initiator) return announced()

  const destination = remoteBranchOf(project, ref, upstream)
  const [quotedName, quotedRemote] = [name, withoutCredentials(destination.remote)].map(shellWord)
  const outgoing: Outgoing = {
    branch: ref,
    commit,
    upstream: destination,
    start: tip,
    push: `git hop branch ${quotedName} ${state.id} --push`,
    pull: `git switch ${quotedName} && git pull --no-rebase ${quotedRemote} ${quotedName} && git switch -`,
  }
  const verdict = await withNetworkLock(project, () => pushUnlessHeld(project, outgoing, initiator))
  return announced(storePublication(project, ref, publicationFor(outgoing, verdict)))
}

/** Without a network, a branch can still be made on the tip as last fetched. */
async function tipOf(
  project: Project,
  upstream: Upstream,
): Promise<{ tip: string; fetched: boolean }> {
  try {
    return { tip: await fetchUpstream(project, upstream), fetched: true }
  } catch (error) {
    const tip = readRef(project.repository, upstream.tracking)
    if (!tip || errorCode(error) !== 'remote_unreachable') throw error
    return { tip, fetched: false }
  }
}

function defaultBranchName({ summary, taskId }: State): string {
  const words = (summary ?? '').split('\n')[0]!.toLowerCase().slice(0, MAX_SLUG_LENGTH)
  return `hop/${[...(words.match(/[a-z0-9]+/g) ?? []), taskId!.slice(-6)].join('-')}`
}
