// Runs the checks on a candidate. Each gets an integration worktree that holds exactly the
// candidate's tree, staged on top of the accepted head.
import { withBorrowedWorktree } from '../checks/borrowed-worktree.js'
import { checkCommands, runCheck } from '../checks/run-check.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'

export interface Gates {
  /** The commands to pass, in order, and the state that their evidence is stored for. */
  check?: { commands: string[][]; stateId: string | null; checkedWith?: string[] }
  /** Runs a check even if it has passed on this tree before. */
  recheck?: boolean
  /** Skips the commit hooks. */
  noVerify?: boolean
  onOutput?(text: string): void
  monitor?: CheckMonitor
}

export interface GateResults {
  /** That of the last check. */
  evidence?: Evidence
  evidenceReused: boolean
  notes?: string[]
}

export interface PassedChecks {
  /** One for each command. */
  runs: Evidence[]
  /** Whether there was a check, and none had to run. */
  evidenceReused: boolean
}

export interface TreeToCheck {
  head: Pick<State, 'commit'>
  tree: string
  attemptId?: string | null
}

/** Wraps one run of a check, and hears its output. */
export type CheckMonitor = (
  argv: string[],
  run: (listener?: OutputListener) => Promise<Evidence>,
) => Promise<Evidence>

/** `hop.check` and the command that was given. Undefined if there is neither. */
export function checkFor(
  { config }: Project,
  stateId: string | null,
  given?: readonly string[],
): Gates['check'] {
  const commands = checkCommands(config, given)
  return commands.length > 0 ? { commands, stateId } : undefined
}

/** Whether there is no check left to run on this tree. */
export function hasPassedChecks(
  project: Project,
  { check, recheck }: Gates,
  tree: string,
): boolean {
  if (!check) return true
  return !recheck && check.commands.every((argv) => project.evidence.findPassing(tree, argv))
}

/** Runs each check that has not passed on this tree. Throws a CheckFailedError. */
export async function passChecks(
  project: Project,
  gates: Gates,
  { head, tree, attemptId }: TreeToCheck,
): Promise<PassedChecks> {
  const passed: PassedChecks = { runs: [], evidenceReused: !!gates.check }
  const { commands = [], stateId = null, checkedWith } = gates.check ?? {}
  const wanted = { kind: 'integration' as const, head: head.commit, tree, attemptId }
  for (const argv of commands) {
    const run = (listener?: OutputListener): Promise<Evidence> =>
      withBorrowedWorktree(project, wanted, (borrowed) => {
        const onOutput = (text: string): void => {
          listener?.(text)
          gates.onOutput?.(text)
        }
        return runCheck(project, borrowed, { stateId, argv, checkedWith, onOutput })
      })
    const reused = gates.recheck ? undefined : project.evidence.findPassing(tree, argv)
    passed.runs.push(reused ?? (await (gates.monitor?.(argv, run) ?? run())))
    passed.evidenceReused &&= !!reused
  }
  return passed
}

/** What a command reports of its gates. `notes` are those of the commit hooks. */
export function gateResults(
  { runs, evidenceReused }: PassedChecks,
  notes: readonly string[] = [],
): GateResults {
  const all = new Set([...notes, ...runs.flatMap(({ doubts }) => doubts)])
  return { evidence: runs.at(-1), evidenceReused, notes: all.size > 0 ? [...all] : undefined }
}
