// The end of an attempt. Its last content is always saved as a state first.
import { operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import type { AttemptOptions } from '../commands/checkpoint.js'
import type { Project } from '../project.js'
import {
  type Attempt,
  getAttempt,
  isUnfinished,
  updateAttempt,
  withAttempt,
  workspacePath,
} from '../store/attempts.js'
import { audit } from '../store/audit.js'
import { isBranched } from '../store/branched.js'
import type { State } from '../store/state.js'
import { edgesOf, getState, selectStates } from '../store/states.js'
import { updateTree } from '../workspaces/pool/pooled-tree.js'
import { retireIfFree } from '../workspaces/pool/retire.js'
import { setAside, unkept } from '../workspaces/pool/trash.js'
import { appendState, freeze, type Frozen, saveWork } from './freeze.js'
import { isAllLanded, landedProposal } from './landed.js'
import { storableText } from './limits.js'
import { selectAttempt } from './select.js'
import { hasSubmoduleCheckout, unsharedSubmodule } from './submodule-work.js'
import { finished, finishMove, workingTreeOf, type Workspace } from './workspace.js'

export interface CompleteOptions extends AttemptOptions {
  summary: string
  /** The agent's final answer. */
  answer?: string
}

export interface Finished {
  attempt: Attempt
  /** The state that holds the attempt's last content. */
  state: State
  /** Null if it was freed. */
  workspace: string | null
  /** Why the workspace stays. */
  kept: string | null
}

interface Outcome {
  status: 'completed' | 'cancelled' | 'failed'
  summary?: string | null
  answer?: string
}

/** Records the outcome and the answer, and frees the workspace if nothing in it is unlanded. */
export async function complete(project: Project, options: CompleteOptions): Promise<Finished> {
  const summary = await storableText('summary', options.summary)
  const answer = options.answer?.trim() ? await storableText('answer', options.answer) : undefined
  const selected = selectAttempt(project, options.state)
  const outcome = { status: 'completed' as const, summary, answer }
  const closed = await withAttempt(project, selected, (attempt) =>
    closeAttempt(project, attempt, outcome),
  )
  if (landedProposal(project, selected.id)) await completeReconciled(project, selected, outcome)
  return closed
}

export async function cancel(project: Project, { state }: AttemptOptions = {}): Promise<Finished> {
  return withAttempt(project, selectAttempt(project, state), (attempt) =>
    closeAttempt(project, attempt, { status: 'cancelled' }),
  )
}

/** The caller holds the attempt's lock. Doing it twice does no harm. */
export async function closeAttempt(
  project: Project,
  attempt: Attempt,
  { status, summary = attempt.summary, answer }: Outcome,
): Promise<Finished> {
  const isOver = !isUnfinished(attempt) && !workspacePath(project, attempt.id)
  if (isOver && attempt.status !== status) throw finished(attempt)
  const open = workingTreeOf(project, attempt)
  const workspace = open && { attempt, open }
  const { frozen, kept } = workspace
    ? await inspect(project, workspace)
    : { frozen: undefined, kept: workspacePath(project, attempt.id) && 'it is missing or broken' }
  const frees = workspace && frozen && !kept
  if (frees) setAside(project, open.row, await unkept(project, open.row, frozen.status.ignored))

  const record = (): void => {
    updateAttempt(project, attempt, { status, summary })
    if (answer)
      project.database.run('UPDATE attempts SET answer = ? WHERE id = ?', answer, attempt.id)
    if (frees) updateTree(project, open.row, { attemptId: null })
    audit(project, `attempt.${status}`, attempt.id, { freed: !!frees })
  }
  if (status !== 'completed' && attempt.status !== status) {
    const { tree } = getState(project, attempt.headId)
    await appendState(
      project,
      { attempt },
      { kind: status, tree, commit: attempt.commit, summary },
      record,
    )
  } else {
    project.database.transaction(record)
  }
  // A submodule's checkout would be at the wrong commit for the next attempt.
  if (frees && hasSubmoduleCheckout(frozen)) await retireIfFree(project, open.row)
  const state = getState(project, attempt.headId)
  return { attempt, state, workspace: workspacePath(project, attempt.id), kept }
}

/** Saves the workspace, looking at every file, and says why it must stay, if it must. */
async function inspect(
  project: Project,
  workspace: Workspace,
): Promise<{ frozen?: Frozen; kept: string | null }> {
  try {
    await finishMove(project, workspace)
    const frozen = await freeze(project, workspace, { scan: true })
    const { id, tree } = await saveWork(project, workspace, frozen)
    const { attempt } = workspace
    if (!isAllLanded(project, attempt, tree) && !isBranched(project, attempt.id, tree)) {
      return { frozen, kept: `it holds work that has not landed, which is saved as ${id}` }
    }
    // Its commits are known to no ref but the workspace's own.
    const operation = operationUnderWay(workspace.open.repository)
    if (operation) return { frozen, kept: `a ${operation} is under way in it` }
    return { frozen, kept: (await unsharedSubmodule(workspace, frozen)) ?? null }
  } catch (error) {
    if (error instanceof RefusedError) return { kept: error.message }
    throw error
  }
}

/** A reconciliation that has landed completes the attempt whose conflict it resolved. */
async function completeReconciled(
  project: Project,
  { id }: Attempt,
  outcome: Outcome,
): Promise<void> {
  const [first] = selectStates(project, 'WHERE attempt_id = ? ORDER BY seq LIMIT 1', id)
  const edge = edgesOf(project, first!.id).find(({ type }) => type === 'reconciles')
  const source = edge && getState(project, edge.target)
  if (source?.kind !== 'proposal') return
  const origin = getAttempt(project, source.attemptId!)
  await withAttempt(project, origin, async (attempt) => {
    if (isUnfinished(attempt)) await closeAttempt(project, attempt, outcome)
  })
  await completeReconciled(project, origin, outcome)
}
