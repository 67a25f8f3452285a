import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import { UsageError } from '../../system/errors.js'
import { quoteList } from '../../system/wording.js'
import { markReconciling, settlementOf } from '../landing/reconciliation.js'
import type { OutputListener } from '../workspaces/provision/captured-run.js'
import { init } from './init.js'
import { startUpkeep } from './upkeep.js'
import { ensureProject, findRoot, type Host, type Project } from '../project.js'
import { glanceAtRoot } from '../workspaces/provision/root-status.js'
import { catchUp } from '../landing/catch-up.js'
import { targetBranch } from '../store/lineage.js'
import { getState, resolveState } from '../store/states.js'
import type { State } from '../store/state.js'
import { type Attempt, isUnfinished, withAttempt } from '../store/attempts.js'
import { closeAttempt } from '../attempts/close.js'
import { saveWork } from '../attempts/freeze.js'
import { isAllLanded, landedProposal } from '../attempts/landed.js'
import { storableText } from '../attempts/limits.js'
import { mergeInto } from './refresh.js'
import { isAttemptId, selectAttempt } from '../attempts/select.js'
import { sessionKey, withSession } from '../attempts/sessions.js'
import { followUp, openAttempt, type Prompting, type Started } from '../attempts/start.js'
import { reachWorkspace, withWorkspace } from '../attempts/workspace.js'

export interface PromptOptions {
  prompt: string
  agent?: string
  /** Later prompts with the same session go on with the same attempt. */
  session?: string
  /** Hears `hop.setup`. */
  onOutput?: OutputListener
}

export interface BeginOptions extends PromptOptions {
  /** The branch to land on. By default, the root's. */
  onto?: string
}

export interface FollowUpOptions extends PromptOptions {
  /** A state or an attempt. By default, the attempt of the cwd or of HOP_STATE_ID. */
  from?: string
  /** Starts a rival from that state, and leaves its attempt alone. */
  newAttempt?: boolean
}

export interface Begun extends Started {
  sync: Awaited<ReturnType<typeof catchUp>>['sync']
  /** The user's uncommitted paths, which the workspace lacks. */
  rootEdits: string[]
}

/** Sets Hop up if need be, stores the prompt, and gives it a workspace. */
export async function begin(host: Host, options: BeginOptions): Promise<Begun> {
  const prompting = await promptingOf(options)
  const needsBranch = options.onto === undefined && !readHead(findRoot(host)).ref
  if (needsBranch) await init(host)
  const project = await ensureProject(host)
  const branch = targetBranch(project, options.onto)
  const { head, sync } = await catchUp(project, branch)
  const glance = glanceAtRoot(project, { withEdits: true })
  // It goes on beside the checkout, and its failure is met before anything is stored.
  glance.catch(() => {})
  const started = await withSession(project, prompting.session, async (attempt) => {
    if (attempt && isUnfinished(attempt)) {
      await glance
      const onto = options.onto === undefined ? undefined : branch
      const resumed = await resume(project, attempt, { head, onto }, prompting)
      if (resumed) return resumed
    }
    return openAttempt(project, { agent: attempt?.agent, ...prompting, base: head, glance })
  })
  if (needsBranch) {
    started.notes.push(`HEAD is detached, and the workspace is for '${branchName(branch)}'`)
  }
  const { edits } = await glance
  if (edits.length > 0) {
    started.notes.push(`the workspace lacks the root's uncommitted edits to ${quoteList(edits)}`)
  }
  startUpkeep(project)
  return { ...started, sync, rootEdits: edits }
}

/** A follow-up in the attempt of a state, or a new attempt at its task. */
export async function prompt(project: Project, options: FollowUpOptions): Promise<Started> {
  const prompting = await promptingOf(options)
  const named =
    options.from === undefined || isAttemptId(options.from)
      ? undefined
      : resolveState(project, options.from)
  const attempt = named?.kind === 'accepted' ? undefined : selectAttempt(project, options.from)
  if (attempt && isUnfinished(attempt) && !options.newAttempt) {
    return withWorkspace(project, attempt, (workspace) => followUp(project, workspace, prompting))
  }
  const from = named ?? getState(project, attempt!.headId)
  const base = from.kind === 'accepted' ? from : getState(project, from.baseId!)
  // Work that has landed is carried on from the newest accepted state. A rival starts right there.
  const hasLanded = !attempt || from.tree === base.tree || isAllLanded(project, attempt, from.tree)
  const goesOn = hasLanded && !options.newAttempt
  // Whoever takes over a conflict's markers takes over its rules, and what it settles.
  const settlement = goesOn ? undefined : settlementOf(project, attempt?.id ?? null)
  const start = goesOn
    ? { base: (await catchUp(project, base.branch!)).head }
    : { base, tree: from.tree }
  const started = await openAttempt(project, {
    agent: from.agent,
    ...prompting,
    ...start,
    taskId: from.taskId,
    edges: [{ type: options.newAttempt ? 'forks' : 'follows', target: from.id }],
    alongside: ({ attemptId }) => settlement && markReconciling(project, attemptId!, settlement),
  })
  startUpkeep(project)
  return started
}

async function promptingOf({
  prompt,
  agent,
  session,
  onOutput,
}: PromptOptions): Promise<Prompting> {
  return {
    text: await storableText('prompt', prompt),
    ...(agent === undefined ? {} : { agent: await storableText('agent', agent) }),
    session: session === undefined ? undefined : await sessionKey(session),
    onOutput,
  }
}

/** Goes on with a session's attempt. Undefined if all its work has landed, which completes it. */
function resume(
  project: Project,
  last: Attempt,
  { head, onto }: { head: State; onto: string | undefined },
  prompting: Prompting,
): Promise<Started | undefined> {
  return withAttempt(project, last, async (attempt) => {
    if (!isUnfinished(attempt)) return undefined
    const workspace = await reachWorkspace(project, attempt)
    const saved = await saveWork(project, workspace)
    const landed = landedProposal(project, attempt.id)
    if (landed && isAllLanded(project, attempt, saved.tree)) {
      await closeAttempt(project, attempt, { status: 'completed', summary: landed.summary })
      return undefined
    }
    if (onto && onto !== saved.branch) {
      const message = `the session's attempt is for the branch '${branchName(saved.branch!)}'`
      throw new UsageError('session_on_other_branch', message, {
        next: "leave out --onto and land with 'git hop land --onto', or use another session",
      })
    }
    // What was written since the landing is carried over to the newest accepted state.
    const isBehind = landed?.baseId === attempt.baseId && head.branch === saved.branch
    const conflicts = isBehind ? await mergeInto(project, workspace, head, { onlyClean: true }) : []
    const started = await followUp(project, workspace, prompting)
    if (conflicts.length > 0) started.notes.push("newer landings conflict: run 'git hop refresh'")
    return started
  })
}
