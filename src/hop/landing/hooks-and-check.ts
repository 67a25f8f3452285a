// The gates that a candidate must pass: the repository's commit hooks, then the check. Both run in
// an integration worktree, which holds exactly the candidate, staged on top of the accepted head.
import { withBorrowedWorktree } from '../checks/borrowed-worktree.js'
import { runCheck } from '../checks/run-check.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import { installedHooks, runHooks } from './commit-hooks.js'

export interface Gates {
  /** The check, and the state that its evidence is stored for. */
  check?: { argv: string[]; stateId: string }
  /** Runs the check even if it has passed on this tree before. */
  recheck?: boolean
  /** Skips the commit hooks. */
  noVerify?: boolean
  onOutput?(text: string): void
}

export interface GateResults {
  evidence?: Evidence
  evidenceReused: boolean
  notes?: string[]
}

export interface Passed extends GateResults {
  /** The commit message, as the commit-msg hook left it. */
  message: string
}

/** Runs the hooks and the check, unless it has passed on this tree. Throws a CheckFailedError. */
export async function passGates(
  project: Project,
  { check, recheck, noVerify, onOutput }: Gates,
  candidate: {
    head: Pick<State, 'tree' | 'commit'>
    tree: string
    message: string
    attemptId?: string | null
    /** The state that a failed hook's evidence is stored for. */
    stateId?: string
  },
): Promise<Passed> {
  const { head, tree, message, attemptId, stateId = check?.stateId ?? null } = candidate
  const reused = check && !recheck ? project.evidence.findPassing(tree, check.argv) : undefined
  const passed: Passed = { message, evidence: reused, evidenceReused: !!reused }
  const hooks = noVerify || tree === head.tree ? [] : await installedHooks(project, head.tree, tree)
  if (hooks.length === 0 && (!check || reused)) return passed

  const wanted = { kind: 'integration' as const, head: head.commit, tree, attemptId }
  return withBorrowedWorktree(project, wanted, async (borrowed) => {
    passed.notes = borrowed.notes
    if (hooks.length > 0)
      passed.message = await runHooks(project, borrowed, hooks, { message, stateId })
    if (!check || reused) return passed
    return { ...passed, evidence: await runCheck(project, borrowed, { ...check, onOutput }) }
  })
}
