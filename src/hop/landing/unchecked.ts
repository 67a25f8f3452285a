// Accepted states that no check has seen. A replay runs none, since the commands that make it must
// not wait, and neither does the capture that a landing starts with. They are checked before a push.
import { errorCode } from '../../system/errors.js'
import { checkCommand } from '../checks/run-check.js'
import type { Project } from '../project.js'
import type { Origin, State } from '../store/state-format.js'
import { inQueue } from './check-in-queue.js'
import { checkFor, passChecks } from './pass-checks.js'

const CHECKED_BEFORE_A_PUSH: (Origin | null)[] = ['replay', 'undo', 'capture']

/**
 * The newest state among `commits`, which are newest first, that needs a check and has had none on
 * itself or on a later one. Without `hop.check`, only the replay of a checked landing needs one.
 */
export function uncheckedAmong(project: Project, commits: readonly string[]): State | undefined {
  const needsCheck = (state: State): boolean =>
    checkCommand(project.config)
      ? CHECKED_BEFORE_A_PUSH.includes(state.origin)
      : state.origin === 'replay' && wasEverChecked(project, state)
  // A check on a branch that was merged in says nothing of this one's commits.
  const checkedBranches = new Set<string | null>()
  for (const commit of commits) {
    const state = project.states.firstWithCommit(commit)
    if (!state || checkedBranches.has(state.branch)) continue
    if (!isChecked(project, state)) {
      if (needsCheck(state)) return state
    } else if (commit === commits[0]) return undefined
    else checkedBranches.add(state.branch)
  }
  return undefined
}

/** Runs `hop.check` on an accepted state. A failure is left in the evidence, and is not thrown. */
export async function checkAccepted(project: Project, state: State): Promise<void> {
  const head = project.states.find(state.baseId) ?? state
  const about = { attemptId: null, stateId: state.id, branch: state.branch!, batchKey: null }
  const monitor = inQueue(project, { ...about, kind: 'push', title: 'the check before a push' })
  const gates = { check: checkFor(project, state.id), monitor }
  try {
    const { runs } = await passChecks(project, gates, { ...state, head })
    for (const run of runs) project.evidence.addToLanding(state.id, run)
  } catch (error) {
    if (errorCode(error) !== 'check_failed') throw error
  }
}

/** A run in doubt counts only for the state that it was made to let through. */
function isChecked({ config, evidence }: Project, { id, tree }: State): boolean {
  const wasLetThrough = evidence.ofLanding(id).some((run) => run.tree === tree)
  const argv = checkCommand(config)
  if (!argv) return wasLetThrough || evidence.hasPassed(tree)
  const last = evidence.lastRun(tree, argv)
  return last?.exitCode === 0 && (wasLetThrough || last.doubts.length === 0)
}

function wasEverChecked(project: Project, state: State): boolean {
  // A landing in a batch was checked on a later tree than its own.
  if (project.evidence.ofLanding(state.id).length > 0 || isChecked(project, state)) return true
  const replayed = project.states.edgeTarget(state.id, 'replays')
  return !!replayed && wasEverChecked(project, replayed)
}
