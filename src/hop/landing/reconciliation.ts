// A reconciliation is an attempt whose job is to resolve a conflict. Landing its proposal settles
// the input that conflicted.
import type { Merged } from '../../git/diff/merge.js'
import { branchName } from '../../git/refs/branch-name.js'
import { ConflictError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import { namedConflicts, quoteConflicts } from '../attempts/conflicts.js'
import { lockFileAdvice } from '../attempts/lock-files.js'
import { attemptNameOf } from '../attempts/names.js'
import { openAttempt, type Started, started } from '../attempts/start.js'
import { conflictedFiles, stageConflicts } from '../attempts/unmerged.js'
import { withWorkspace } from '../attempts/workspace.js'
import { checkCommand } from '../checks/run-check.js'
import type { Project } from '../project.js'
import type { Input } from '../store/proof-format.js'
import type { State } from '../store/state-format.js'
import type { Labels } from './candidate.js'
import { withHistory } from './prepare-candidate.js'

interface Conflicting {
  input: Input
  labels: Labels
}

/** Opens a workspace with the conflict, and returns the error that points the user to it. */
export async function openConflict(
  project: Project,
  head: State,
  conflicting: Conflicting,
  merged: Merged,
): Promise<ConflictError> {
  const { input } = conflicting
  const conflicts = namedConflicts(merged)
  const message = `${describe(project, input)} conflicts with newer work on '${branchName(head.branch!)}' in ${quoteConflicts(conflicts)}`
  if (input.kind === 'capture') {
    return new ConflictError('conflict', message, {
      next: "commit your edits, then run 'git hop sync' for a workspace to reconcile them in",
      data: { conflicts },
    })
  }
  const opened = await openReconciliation(project, head, conflicting, merged)
  const reconciliation = { ...opened, conflicts }
  const goThere = `cd "$(git hop path ${opened.attempt.name})"`
  const land = `git hop land --summary TEXT${checkCommand(project.config) ? '' : ' -- COMMAND'}`
  const wayOn = `resolve that in the new workspace '${opened.workspace}' (${goThere}), then run '${land}' there`
  return new ConflictError('conflict', message, {
    next: [wayOn, ...lockFileAdvice(conflicts)].join('; '),
    data: { reconciliation, conflicts },
  })
}

/** A new attempt whose workspace holds the merge. The same conflict gives the same attempt. */
async function openReconciliation(
  project: Project,
  head: State,
  { input, labels }: Conflicting,
  merged: Merged,
): Promise<Started> {
  const heading = `Reconcile ${identify(input)} with '${head.id}'. The conflicts:`
  const list = namedConflicts(merged).map(({ path, kind }) => `- ${path} (${kind})`)
  const text = await redact([heading, ...list].join('\n'))
  const prompt = project.prompts.findOpen(text, head.id)
  if (prompt) return enter(project, prompt, [])
  const source = input.state ? project.states.get(input.state) : undefined
  const proposal = source?.kind === 'proposal' ? source : undefined
  const files = await conflictedFiles(project, head, merged)
  const history = await withHistory(project, input, head)
  const inherited = { edges: labels.edges ?? [], commit: input.commit, merged: history.merged }
  const opened = await openAttempt(project, {
    text,
    base: head,
    tree: merged.tree,
    taskId: proposal?.taskId,
    agent: proposal?.agent,
    edges: source ? [{ type: 'reconciles', target: source.id }] : [],
    // The conflict may be in the very lockfile that `hop.setup` installs from.
    setupMayFail: true,
    inTransaction({ attemptId }) {
      if (proposal?.attemptId) project.prompts.moveSessions(proposal.attemptId, attemptId!)
      project.reconciliations.add(attemptId!, inherited, files)
    },
  })
  return enter(project, opened.prompt, opened.notes)
}

function enter(project: Project, prompt: State, notes: string[]): Promise<Started> {
  return withWorkspace(project, project.attempts.get(prompt.attemptId!), async (workspace) => {
    await stageConflicts(project, workspace)
    return started(workspace, prompt, notes)
  })
}

/** Names a proposal by its attempt. */
function describe(project: Project, input: Input): string {
  const isProposal = input.kind === 'proposal' || input.kind === 'reconciliation'
  return isProposal
    ? `'${attemptNameOf(project, project.states.get(input.state!))}'`
    : identify(input)
}

function identify({ kind, state, commit }: Input): string {
  if (kind === 'capture') return 'what you edited'
  if (kind === 'remote') return `the upstream's commit '${commit}'`
  return kind === 'undo' ? `the undo of '${state}'` : `'${state}'`
}
