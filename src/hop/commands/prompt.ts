import { requireNotCancelled } from '../attempts/cancelled.js'
import { isAllLanded } from '../attempts/landed.js'
import { selectAttempt, stateNamed } from '../attempts/select.js'
import {
  checkPrompt,
  followUp,
  openAttempt,
  type PromptOptions,
  type Started,
} from '../attempts/start.js'
import { withWorkspace } from '../attempts/workspace.js'
import { catchUp } from '../landing/catch-up.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { isUnfinished } from '../store/attempts.js'
import { startUpkeep } from './upkeep.js'

export interface FollowUpOptions extends PromptOptions {
  /** A state or an attempt. By default, the attempt of the cwd or of HOP_STATE_ID. */
  from?: string
  /** Starts a rival, which is a second attempt at the same task, from that state. */
  newAttempt?: boolean
}

/** A follow-up in the attempt of a state, or a new attempt at its task. */
export async function prompt(project: Project, options: FollowUpOptions): Promise<Started> {
  const asked = await checkPrompt(options)
  const named = stateNamed(project, options.from)
  const attempt = named?.kind === 'accepted' ? undefined : selectAttempt(project, options.from)
  // Only an explicit `from` starts anew from cancelled work.
  if (options.from === undefined) requireNotCancelled(project, attempt?.id)
  if (attempt && isUnfinished(attempt) && !options.newAttempt) {
    await finishInterruptedLanding(project)
    return withWorkspace(project, attempt, (workspace) => followUp(project, workspace, asked))
  }
  const from = project.forgotten.requireContent(named ?? project.states.get(attempt!.headId))
  const base = from.kind === 'accepted' ? from : project.states.get(from.baseId!)
  // A follow-up to landed work starts at the accepted head; a rival starts at the named state.
  const hasLanded = !attempt || from.tree === base.tree || isAllLanded(project, attempt, from.tree)
  const continues = hasLanded && !options.newAttempt
  // An attempt that starts from a conflicted state is a reconciliation too.
  const conflict = continues ? undefined : project.reconciliations.conflictOf(attempt?.id ?? null)
  const start = continues
    ? { base: (await catchUp(project, base.branch!)).head }
    : { base, tree: from.tree }
  const started = await openAttempt(project, {
    agent: from.agent,
    ...asked,
    ...start,
    taskId: from.taskId,
    edges: [{ type: options.newAttempt ? 'forks' : 'follows', target: from.id }],
    inTransaction: ({ attemptId }) => conflict && project.reconciliations.add(attemptId!, conflict),
  })
  startUpkeep(project)
  return started
}
