import { UsageError } from '../../system/errors.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import { saveWork } from '../attempts/save-work.js'
import { savedStateNamed, selectAttempt } from '../attempts/select.js'
import { withWorkspace } from '../attempts/workspace.js'
import { withBorrowedWorktree } from '../checks/borrowed-worktree.js'
import { checkCommand, runCheck } from '../checks/run-check.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

export interface CheckOptions {
  /** A prompt or an attempt means its workspace. Any other state is checked as it is. */
  state?: string
  /** The program and its arguments. By default, `hop.check`. */
  command?: readonly string[]
  onOutput?: OutputListener
}

export interface Checked {
  evidence: Evidence
  state: State
  notes: string[]
}

/** Runs a command on a copy of a state. Throws CheckFailedError, with the evidence, if it fails. */
export async function check(project: Project, options: CheckOptions = {}): Promise<Checked> {
  const argv = checkCommand(project.config, options.command)
  if (!argv) {
    throw new UsageError('no_check', 'there is no command to run', {
      next: "give one, as in 'git hop check -- npm test', or set 'hop.check'",
    })
  }
  await finishInterruptedLanding(project)
  const state =
    savedStateNamed(project, options.state) ?? (await saveAttempt(project, options.state))
  const { id: stateId, tree, commit: head, attemptId } = state
  const { onOutput } = options
  const wanted = { kind: 'check' as const, tree, head, attemptId, stateId, onOutput }
  return withBorrowedWorktree(project, wanted, async (borrowed) => {
    const evidence = await runCheck(project, borrowed, { stateId, argv, onOutput })
    return { evidence, state, notes: borrowed.notes }
  })
}

function saveAttempt(project: Project, given: string | undefined): Promise<State> {
  const attempt = selectAttempt(project, given)
  requireNotCancelled(project, attempt.id)
  return withWorkspace(project, attempt, (workspace) => saveWork(project, workspace))
}
