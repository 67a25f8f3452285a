// One task as an ordinary branch on the upstream's tip, for a pull request. The accepted line and
// the root are left alone.
import { branchName } from '../../git/refs/branch-name.js'
import { readRef } from '../../git/refs/read.js'
import { isBranchName } from '../../git/refs/write.js'
import {
  branchAt,
  pushRemoteOf,
  type Upstream,
  withoutCredentials,
} from '../../git/remotes/upstream.js'
import { errorCode, UsageError } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import { shellWord } from '../../system/shell-word.js'
import type { Gates } from '../landing/gates.js'
import { isAttemptId, selectProposal } from '../attempts/select.js'
import type { Evidence } from '../store/evidence.js'
import { lockFile } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { finishInterrupted } from '../landing/interrupted.js'
import { targetBranch } from '../store/lineage.js'
import { resolveState } from '../store/states.js'
import type { State } from '../store/state.js'
import { branchOfTask } from '../store/branched.js'
import { extendBranch } from '../publication/extend-branch.js'
import type { Published } from '../publication/publish.js'
import { fetchUpstream, requireUpstream } from './pull.js'
import { send, withNetworkLock } from '../publication/send.js'
import { storePublication } from '../publication/state.js'
import { type Outgoing, publicationFor, requirePublished } from '../publication/verdict.js'

export interface BranchOptions {
  name: string
  /** A landing or a proposal of the task, or its attempt. By default, the caller's workspace. */
  state?: string
  push?: boolean
  noVerify?: boolean
}

export interface TaskBranch {
  name: string
  commit: string
  /** What it starts from, such as `origin/main`. */
  upstream: string
  /** False if the remote could not be reached, so that its tip is as last fetched. */
  fetched: boolean
  commitsAdded: number
}

export interface Branched extends Partial<Published> {
  /** Remarks for the user. */
  notes?: string[]
  /** What named the task. */
  state: State
  branch: TaskBranch
  evidence?: Evidence
  evidenceReused: boolean
}

interface Order {
  name: string
  state: State
  /** The branch whose upstream it starts from. */
  target: string
  gates: Gates
  wish?: 'automatic' | 'user'
}

const LONGEST_SLUG = 40

export async function branch(project: Project, options: BranchOptions): Promise<Branched> {
  const { name, push, noVerify } = options
  if (!(await isBranchName(project.repository, name))) {
    throw new UsageError('bad_branch_name', `'${name}' is not a valid branch name`, {
      next: "choose a name such as 'retry-requests'",
    })
  }
  const state = taskState(project, options.state)
  const wish = push ? 'user' : undefined
  // The task's own branch may have been renamed or deleted since.
  const target = readRef(project.repository, state.branch!) ? state.branch! : targetBranch(project)
  const order = { name, state, target, gates: { noVerify }, wish } as const
  const branched = await branchOff(project, order)
  if (branched.publication) requirePublished({ ...branched, publication: branched.publication })
  return branched
}

/** What `land` does with `hop.land=branch`. */
export async function landOnBranch(
  project: Project,
  proposal: State,
  target: string,
  gates: Gates,
): Promise<Branched & Published> {
  const name = branchName(branchOfTask(project, proposal.taskId) ?? nameFor(proposal))
  const order = { name, state: proposal, target, gates, wish: 'automatic' } as const
  return (await branchOff(project, order)) as Branched & Published
}

async function branchOff(project: Project, order: Order): Promise<Branched> {
  requireWriteAccess(project.repository)
  await finishInterrupted(project)
  const { name, state, wish } = order
  const ref = `refs/heads/${name}`
  const upstream = await requireUpstream(project, order.target)
  const { tip, fetched } = await tipOf(project, upstream)
  const { commit, commitsAdded, ...checked } = await withLock(lockFile(project, 'landing'), () =>
    extendBranch(project, ref, tip, state, order.gates),
  )
  const branch = { name, commit, upstream: upstream.name, fetched, commitsAdded }
  if (!wish) return { state, branch, ...checked }

  const remote = pushRemoteOf(project.config, ref) ?? upstream.remote
  const [typedName, typedRemote] = [name, withoutCredentials(remote)].map(shellWord)
  const outgoing: Outgoing = {
    branch: ref,
    commit,
    upstream: branchAt(remote, ref),
    start: tip,
    push: `git hop branch ${typedName} ${state.id} --push`,
    pull: `git switch ${typedName} && git pull --no-rebase ${typedRemote} ${typedName} && git switch -`,
  }
  const verdict = await withNetworkLock(project, () => send(project, outgoing, wish))
  const publication = storePublication(project, ref, publicationFor(outgoing, verdict))
  return { state, branch, ...checked, publication }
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

function taskState(project: Project, typed: string | undefined): State {
  const named = typed === undefined || isAttemptId(typed) ? undefined : resolveState(project, typed)
  if (named?.kind !== 'accepted') return selectProposal(project, typed)
  if (!['initial', 'commit', 'remote'].includes(named.origin!)) return named
  throw new UsageError('not_a_task', `'${named.id}' is not the work of a task`, {
    next: "name a landing from 'git hop history'; for commits of your own, use 'git branch'",
  })
}

function nameFor({ summary, taskId }: State): string {
  const words = (summary ?? '').split('\n')[0]!.toLowerCase().slice(0, LONGEST_SLUG)
  return `hop/${[...(words.match(/[a-z0-9]+/g) ?? []), taskId!.slice(-6)].join('-')}`
}
