// The two things that a prompt can do: open an attempt, or go on with one.
import { CallerNeeded, toCommandError } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { updateTree } from '../workspaces/pool/pooled-tree.js'
import { takeTree } from '../workspaces/pool/take.js'
import type { Project } from '../project.js'
import type { Glance } from '../workspaces/provision/root-status.js'
import { withFittedTree } from '../workspaces/provision/provision.js'
import { setupCommand } from '../workspaces/provision/setup.js'
import { createState } from '../proof/create-state.js'
import type { Edge, State } from '../store/state.js'
import {
  type Attempt,
  freePort,
  getAttempt,
  insertAttempt,
  updateAttempt,
} from '../store/attempts.js'
import { appendState, saveWork } from './freeze.js'
import { ATTEMPT_PREFIX } from './select.js'
import { setUp, type Workspace } from './workspace.js'

export interface Prompting {
  /** Redacted already. */
  text: string
  agent?: string | null
  /** The key of the session that is to follow this attempt. */
  session?: string
  /** Hears `hop.setup`. */
  onOutput?: OutputListener
}

export interface Opening extends Prompting {
  /** The accepted state to build on. */
  base: State
  /** By default, that of `base`. */
  tree?: string
  /** By default, a new task. */
  taskId?: string | null
  edges?: Edge[]
  glance?: Promise<Glance>
  /** A failure of `hop.setup` is then a remark. */
  setupMayFail?: boolean
  /** Runs in the transaction that stores the prompt. */
  alongside?: (prompt: State) => void
}

export interface Started {
  prompt: State
  task: { id: string }
  attempt: Attempt
  workspace: string
  notes: string[]
}

/** Nothing is stored until the workspace is whole, so a failed checkout leaves nothing to propose. */
export async function openAttempt(project: Project, opening: Opening): Promise<Started> {
  refuseSetupInServer(project)
  const { base, tree = base.tree, agent = null, edges } = opening
  const id = newId(ATTEMPT_PREFIX)
  const taskId = opening.taskId ?? newId('T_')
  const taking = takeTree(project, 'workspace', { tree, head: base.commit })
  return withFittedTree(project, taking, opening, async (open, notes) => {
    const wanted = { kind: 'prompt' as const, tree, base, taskId, attemptId: id, agent, edges }
    const prompt = await createState(project, wanted, (state) => {
      const { createdAt } = state
      const sql = 'INSERT OR IGNORE INTO tasks (id, branch, created_at) VALUES (?, ?, ?)'
      project.database.run(sql, taskId, base.branch, createdAt)
      insertAttempt(project, {
        id,
        taskId,
        agent,
        status: 'open',
        baseId: base.id,
        headId: state.id,
        commit: base.commit,
        stagedTree: null,
        parkedFrom: null,
        movingFrom: null,
        summary: null,
        port: freePort(project),
        createdAt,
        activeAt: createdAt,
      })
      updateTree(project, open.row, { attemptId: id })
      storePrompt(project, state, opening)
      opening.alongside?.(state)
    })
    const workspace = { attempt: getAttempt(project, id), open }
    await setUp(project, workspace, opening.onOutput).catch(async (error: unknown) => {
      if (opening.setupMayFail) return void notes.push(toCommandError(error).message)
      await fail(project, workspace, prompt)
      throw error
    })
    return started(workspace, prompt, notes)
  })
}

/** Checkpoints the workspace, then stores the prompt. */
export async function followUp(
  project: Project,
  workspace: Workspace,
  prompting: Prompting,
): Promise<Started> {
  refuseSetupInServer(project)
  const { tree } = await saveWork(project, workspace)
  const { attempt } = workspace
  await setUp(project, workspace, prompting.onOutput)
  const agent = prompting.agent ?? attempt.agent
  const wanted = { kind: 'prompt' as const, tree, commit: attempt.commit, agent }
  const prompt = await appendState(project, workspace, wanted, (state) => {
    updateAttempt(project, attempt, { status: 'open' })
    storePrompt(project, state, prompting)
  })
  return started(workspace, prompt, [])
}

function storePrompt({ database }: Project, state: State, { text, session }: Prompting): void {
  database.run('INSERT INTO prompts (state_id, text) VALUES (?, ?)', state.id, text)
  if (session)
    database.run('INSERT OR REPLACE INTO sessions VALUES (?, ?)', session, state.attemptId)
}

async function fail(project: Project, workspace: Workspace, { tree }: State): Promise<void> {
  const { attempt, open } = workspace
  const summary = "'hop.setup' failed"
  await appendState(
    project,
    workspace,
    { kind: 'failed', tree, commit: attempt.commit, summary },
    () => {
      updateAttempt(project, attempt, { status: 'failed', summary })
      updateTree(project, open.row, { attemptId: null })
    },
  )
}

export function started({ attempt, open }: Workspace, prompt: State, notes: string[]): Started {
  return { prompt, task: { id: attempt.taskId }, attempt, workspace: open.repository.root, notes }
}

/** It would run after the prompt is stored, when the command can no longer start over. */
function refuseSetupInServer(project: Project): void {
  if (project.repository.resident && setupCommand(project)) throw new CallerNeeded()
}
