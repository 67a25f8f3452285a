// The two things that a prompt can do: open an attempt, or go on with one.
import { toCommandError } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { storableName } from '../../system/secrets.js'
import type { Project } from '../project.js'
import { createState } from '../proof/create-state.js'
import { type Attempt, ATTEMPT_PREFIX, isUnfinished } from '../store/attempts.js'
import type { Edge, State } from '../store/state-format.js'
import { takeWorktree } from '../workspaces/pool/take.js'
import { freePort } from '../workspaces/ports.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { withProvisionedWorktree } from '../workspaces/provision/provision.js'
import type { RootStatus } from '../workspaces/provision/root-status.js'
import { looksLikeId, nameFrom, attemptNameOf, requireFreeName, unusedName } from './names.js'
import { appendState, saveWork } from './save-work.js'
import { cleanText, storableText } from './user-text.js'
import { announceCheckout, setUp, tearDown, type Workspace } from './workspace.js'

export interface CheckedPrompt {
  /** The prompt, with its credentials redacted. */
  text: string
  agent?: string | null
  /** The key of the session that is to follow this attempt. */
  session?: string
  /** Receives the output of `hop.setup`. */
  onOutput?: OutputListener
}

export interface NewAttempt extends CheckedPrompt {
  base: State
  /** What the workspace starts with. By default, the tree of `base`. */
  tree?: string
  /** By default, that of the attempt which it goes on from, or else one made from `nameFrom`. */
  name?: string
  /** By default, the prompt. */
  nameFrom?: string
  /** By default, a new task. */
  taskId?: string | null
  edges?: Edge[]
  rootStatus?: Promise<RootStatus>
  /** Turns a failure of `hop.setup` into a note. */
  setupMayFail?: boolean
  /** Runs in the transaction that stores the prompt. */
  inTransaction?: (prompt: State) => void
}

export interface Started {
  prompt: State
  task: { id: string }
  attempt: Attempt
  workspace: string
  notes: string[]
}

/** Nothing is stored until the workspace is whole, so a failed checkout leaves nothing to propose. */
export async function openAttempt(project: Project, opening: NewAttempt): Promise<Started> {
  const { base, tree = base.tree, agent = null, edges } = opening
  const id = newId(ATTEMPT_PREFIX)
  const taskId = opening.taskId ?? newId('T_')
  if (opening.name !== undefined) requireFreeName(project, opening.name)
  const taking = takeWorktree(project, 'workspace', { tree, head: base.commit })
  return withProvisionedWorktree(project, taking, opening, async (open, notes) => {
    const wanted = { kind: 'prompt' as const, tree, base, taskId, attemptId: id, agent, edges }
    const prompt = await createState(project, wanted, (state) => {
      project.attempts.insert(state, base.commit, freePort(project), chooseName(project, opening))
      project.worktrees.update(open.row, { attemptId: id })
      project.prompts.add(state, opening.text, opening.session)
      opening.inTransaction?.(state)
    })
    const workspace = { attempt: project.attempts.get(id), open }
    notes.push(...(await announceCheckout(project, workspace)))
    await setUp(project, workspace, opening.onOutput).catch(async (error: unknown) => {
      if (opening.setupMayFail) return void notes.push(toCommandError(error).message)
      await fail(project, workspace, prompt)
      throw error
    })
    return started(workspace, prompt, notes)
  })
}

/** Runs in the transaction that stores the attempt, so that no two take one name. */
function chooseName(project: Project, opening: NewAttempt): string {
  if (opening.name !== undefined) {
    requireFreeName(project, opening.name)
    return opening.name
  }
  const [edge] = opening.edges ?? []
  const from = edge && project.states.get(edge.target)
  const inherited = from && opening.taskId ? attemptNameOf(project, from) : undefined
  if (!inherited || looksLikeId(inherited))
    return nameFrom(project, opening.nameFrom ?? opening.text)
  if (edge!.type === 'reconciles') return inherited
  const isHeld = project.attempts
    .named(inherited)
    .some((other) => isUnfinished(other) || other.taskId !== opening.taskId)
  return edge!.type === 'follows' && !isHeld ? inherited : unusedName(project, inherited)
}

/** Checkpoints the workspace, then stores the prompt. */
export async function followUp(
  project: Project,
  workspace: Workspace,
  asked: CheckedPrompt,
): Promise<Started> {
  const { tree } = await saveWork(project, workspace)
  const { attempt } = workspace
  await setUp(project, workspace, asked.onOutput)
  const agent = asked.agent ?? attempt.agent
  const wanted = { kind: 'prompt' as const, tree, commit: attempt.commit, agent }
  const prompt = await appendState(project, workspace, wanted, (state) => {
    project.attempts.update(attempt, { status: 'open' })
    project.prompts.add(state, asked.text, asked.session)
  })
  return started(workspace, prompt, [])
}

async function fail(project: Project, workspace: Workspace, { tree }: State): Promise<void> {
  const { attempt, open } = workspace
  const summary = "'hop.setup' failed"
  // The setup may have got half way. It is its failure that is reported, not the teardown's.
  await tearDown(project, workspace)
  const last = { kind: 'failed' as const, tree, commit: attempt.commit, summary }
  await appendState(project, workspace, last, () => {
    project.attempts.update(attempt, { status: 'failed', summary })
    project.worktrees.update(open.row, { attemptId: null })
  })
}

export function started({ attempt, open }: Workspace, prompt: State, notes: string[]): Started {
  return { prompt, task: { id: attempt.taskId }, attempt, workspace: open.repository.root, notes }
}

export interface PromptOptions {
  prompt: string
  agent?: string
  /** Later prompts with the same session go on with the same attempt. */
  session?: string
  /** Receives the output of `hop.setup`. */
  onOutput?: OutputListener
}

export async function checkPrompt(options: PromptOptions): Promise<CheckedPrompt> {
  const { prompt, agent, session, onOutput } = options
  return {
    text: await storableText('prompt', prompt),
    ...(agent === undefined ? {} : { agent: await storableText('agent', agent) }),
    session: session === undefined ? undefined : await storableName(cleanText('session', session)),
    onOutput,
  }
}
