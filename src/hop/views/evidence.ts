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
}

/** The checks that ran on a state's content, or on its proposal's. Newest first. */
export function evidenceOf(project: Project, state: State): Check[] {
  if (!['checkpoint', 'proposal', 'accepted'].includes(state.kind)) return []
  const proposed = (project.states.proposalBehind(state) ?? state).tree
  return project.evidence.lastRunsFor(state, proposed).map((run) => ({
    ...run,
    on: run.tree === state.tree ? 'this' : run.stateId === state.id ? 'merged' : 'earlier',
  }))
}

/** The last run of each command in an attempt whose content is now `tree`, newest first. */
export function evidenceOfAttempt(project: Project, attemptId: string, tree: string): Check[] {
  return lastOfEach(project.evidence.lastRunsOfAttempt(attemptId)).map((run) => {
    const isMerged = run.stateId && project.states.get(run.stateId).tree === tree
    return { ...run, on: run.tree === tree ? 'this' : isMerged ? 'merged' : 'earlier' }
  })
}

/** Only each command's last run counts. The verdict is `failed` if any of those failed. */
export function verdictOf(checks: readonly Check[]): Verdict | null {
  const counted = lastOfEach(checks.filter(({ on }) => on !== 'earlier'))
  if (counted.length === 0) return null
  return counted.every(({ exitCode }) => exitCode === 0) ? 'passed' : 'failed'
}

function lastOfEach<Run extends Evidence>(newestFirst: readonly Run[]): Run[] {
  const commands = newestFirst.map(({ command }) => JSON.stringify(command))
  return newestFirst.filter((_, index) => commands.indexOf(commands[index]!) === index)
}
