import { readRef } from '../../git/refs/read.js'
import { isBranchName } from '../../git/refs/write.js'
import { UsageError } from '../../system/errors.js'
import { selectProposal, stateNamed } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { inQueue } from '../landing/check-in-queue.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import { checkFor } from '../landing/pass-checks.js'
import type { Project } from '../project.js'
import { type Branched, branchOff } from '../publication/task-branch.js'
import { requirePublished } from '../publication/verdict.js'
import type { State } from '../store/state-format.js'

export interface BranchOptions {
  name: string
  /** A landing or a proposal of the task, or its attempt. By default, the caller's workspace. */
  state?: string
  push?: boolean
  noVerify?: boolean
}

export async function branch(project: Project, options: BranchOptions): Promise<Branched> {
  const { name, push, noVerify } = options
  if (!(await isBranchName(project.repository, name))) {
    throw new UsageError('bad_branch_name', `'${name}' is not a valid branch name`, {
      next: "choose a name such as 'retry-requests'",
    })
  }
  const state = taskState(project, options.state)
  const initiator = push ? 'user' : undefined
  // The task's own branch may have been renamed or deleted since.
  const target = readRef(project.repository, state.branch!) ? state.branch! : targetBranch(project)
  const ticket = { attemptId: state.attemptId, stateId: state.id, title: name, branch: target }
  const monitor = inQueue(project, { ...ticket, kind: 'proposal', batchKey: null })
  const gates = { noVerify, check: checkFor(project, state.id), monitor }
  const request = { name, state, target, gates, initiator } as const
  await finishInterruptedLanding(project)
  const branched = await branchOff(project, request)
  if (branched.publication) requirePublished({ ...branched, publication: branched.publication })
  return branched
}

function taskState(project: Project, given: string | undefined): State {
  const named = stateNamed(project, given)
  if (named?.kind !== 'accepted') return selectProposal(project, given)
  if (!['initial', 'commit', 'remote'].includes(named.origin!)) return named
  throw new UsageError('not_a_task', `'${named.id}' is not the work of a task`, {
    next: "name a landing from 'git hop history'; for commits of your own, use 'git branch'",
  })
}
