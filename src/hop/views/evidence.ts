import { landedProposal } from '../attempts/landed.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'

export type Verdict = 'passed' | 'failed'

export interface Check extends Evidence {
  /**
   * What it ran on: `this` very content; this content `merged` for a landing; or an `earlier`
   * version, such as a landing's proposal before the merge.
   */
  on: 'this' | 'merged' | 'earlier'
  /** It failed, but the same command has passed since, or the content landed with another. */
  superseded: boolean
}

/** The checks that ran on a state's content, or on its proposal's. Newest first. */
export function evidenceOf(project: Project, state: State): Check[] {
  if (!['checkpoint', 'proposal', 'accepted'].includes(state.kind)) return []
  const runs = project.evidence.lastRunsFor(state, proposedTreeOf(project, state))
  if (runs.length === 0) return []
  const landing = state.kind === 'accepted' ? state : project.states.landingOf(state.id)
  // A batch is checked on the tree of its last member.
  const isMerged = (run: Evidence): boolean =>
    run.stateId === state.id || run.checkedWith.length > 0
  return runs.map((run) => ({
    ...run,
    on: run.tree === state.tree ? 'this' : isMerged(run) ? 'merged' : 'earlier',
    superseded: isSuperseded(run, runs, landing),
  }))
}

/** The tree of the proposal that a landing lands. For any other state, its own tree. */
export function proposedTreeOf({ states }: Project, state: State): string {
  return (state.kind === 'accepted' ? (states.proposalBehind(state) ?? state) : state).tree
}

/** The last run of each command in an attempt whose content is now `tree`, newest first. */
export function evidenceOfAttempt(project: Project, attemptId: string, tree: string): Check[] {
  const runs = lastOfEach(project.evidence.lastRunsOfAttempt(attemptId))
  const landed = landedProposal(project, attemptId)
  const landing = landed && project.states.landingOf(landed.id)
  return runs.map((run) => {
    const isMerged = run.stateId && project.states.get(run.stateId).tree === tree
    const on = run.tree === tree ? 'this' : isMerged ? 'merged' : 'earlier'
    return { ...run, on, superseded: isSuperseded(run, runs, landing) }
  })
}

/** Only each command's last run counts. The verdict is `failed` if any of those failed. */
export function verdictOf(checks: readonly Check[]): Verdict | null {
  const counted = lastOfEach(checks.filter(({ on, superseded }) => on !== 'earlier' && !superseded))
  if (counted.length === 0) return null
  return counted.every(({ exitCode }) => exitCode === 0) ? 'passed' : 'failed'
}

function isSuperseded(run: Evidence, newestFirst: Evidence[], landing: State | undefined): boolean {
  const passedLater = newestFirst
    .slice(0, newestFirst.indexOf(run))
    .filter((each) => !each.exitCode)
  const landedSince = !!landing && run.createdAt <= landing.createdAt
  const settles = ({ command }: Evidence): boolean =>
    landedSince || command.join('\0') === run.command.join('\0')
  return run.exitCode !== 0 && passedLater.some(settles)
}

function lastOfEach<Run extends Evidence>(newestFirst: readonly Run[]): Run[] {
  const commands = newestFirst.map(({ command }) => JSON.stringify(command))
  return newestFirst.filter((_, index) => commands.indexOf(commands[index]!) === index)
}
