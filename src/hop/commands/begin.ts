import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import { digest } from '../../system/digest.js'
import { UsageError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import { quoteList } from '../../system/wording.js'
import { cancellationOf } from '../attempts/cancelled.js'
import { closeAttempt } from '../attempts/close.js'
import { isAllLanded, landedProposal } from '../attempts/landed.js'
import { mergeInto } from '../attempts/merge-into.js'
import { requireValidName } from '../attempts/names.js'
import { saveWork } from '../attempts/save-work.js'
import {
  type CheckedPrompt,
  checkPrompt,
  followUp,
  openAttempt,
  type PromptOptions,
  type Started,
} from '../attempts/start.js'
import { openWorkspace, withAttemptLock } from '../attempts/workspace.js'
import { targetBranch } from '../checkout/choose-branch.js'
import type { Sync } from '../checkout/obstacles.js'
import { catchUp } from '../landing/catch-up.js'
import { withHopLock } from '../locks.js'
import { ensureProject, findProject } from '../open-project.js'
import { findRoot, type Host, type Project } from '../project.js'
import { type Attempt, isUnfinished } from '../store/attempts.js'
import type { State } from '../store/state-format.js'
import { homeFor } from '../workspaces/pool/home-folder.js'
import { freeWorktrees } from '../workspaces/pool/take.js'
import { readRootStatus } from '../workspaces/provision/root-status.js'
import { setupCommand } from '../workspaces/provision/setup.js'
import { init } from './init.js'
import { startUpkeep } from './upkeep.js'

export interface BeginOptions extends PromptOptions {
  /** The branch to land on. By default, the root's. */
  onto?: string
  /** What to call a new attempt. By default, a name is made from `nameFrom`, or from the prompt. */
  name?: string
  nameFrom?: string
}

export interface Begun extends Started {
  sync: Sync
  /** The user's uncommitted paths, which the workspace lacks. */
  rootEdits: string[]
}

/** Sets Hop up if need be, stores the prompt, and gives it a workspace. */
export async function begin(host: Host, options: BeginOptions): Promise<Begun> {
  const asked = await checkPrompt(options)
  const { name } = options
  if (name !== undefined) await requireValidName(name)
  const nameFrom = options.nameFrom && (await redact(options.nameFrom))
  const needsBranch = options.onto === undefined && !readHead(findRoot(host)).ref
  if (needsBranch) await init(host)
  const project = await ensureProject(host)
  const branch = targetBranch(project, options.onto)
  const { head, sync } = await catchUp(project, branch)
  const rootStatus = readRootStatus(project, { withEdits: true })
  // The status is read while the worktree is prepared. A failure is thrown where it is awaited.
  rootStatus.catch(() => {})
  const started = await withSession(project, asked.session, async (attempt) => {
    if (attempt && isUnfinished(attempt)) {
      await rootStatus
      const onto = options.onto === undefined ? undefined : branch
      const resumed = await resume(project, attempt, { head, onto }, asked)
      if (resumed) return resumed
    }
    const opening = { agent: attempt?.agent, ...asked, name, nameFrom, base: head, rootStatus }
    const opened = await openAttempt(project, opening)
    if (attempt?.status === 'cancelled') opened.notes.push(cancellationOf(attempt))
    return opened
  })
  if (name !== undefined && name !== started.attempt.name) {
    started.notes.push(`the session goes on with '${started.attempt.name}', which keeps its name`)
  }
  if (needsBranch) {
    started.notes.push(`HEAD is detached, and the workspace is for '${branchName(branch)}'`)
  }
  if (!project.config.text('hop.workspaceRoot') && !homeFor(project, 'workspace')) {
    started.notes.push(
      "the checkout is a mount point, so the workspace is inside it, in '.hop', where it outlives a container; to keep it elsewhere, set 'hop.workspaceRoot'",
    )
  }
  const { edits } = await rootStatus
  if (edits.length > 0) {
    started.notes.push(`the workspace lacks your uncommitted edits to ${quoteList(edits)}`)
  }
  startUpkeep(project)
  return { ...started, sync, rootEdits: edits }
}

/** Runs `action` with the attempt that the session was last in. A session's prompts take turns. */
function withSession(
  project: Project,
  key: string | undefined,
  action: (attempt?: Attempt) => Promise<Started>,
): Promise<Started> {
  if (key === undefined) return action()
  // Sessions share 256 locks, so that lock files do not pile up.
  const lock = `session-${digest(key).slice(0, 2)}`
  return withHopLock(project, lock, () => action(project.attempts.ofSession(key)))
}

/** Goes on with a session's attempt, or completes it and returns undefined if all has landed. */
function resume(
  project: Project,
  last: Attempt,
  { head, onto }: { head: State; onto: string | undefined },
  asked: CheckedPrompt,
): Promise<Started | undefined> {
  return withAttemptLock(project, last, async (attempt) => {
    if (!isUnfinished(attempt)) return undefined
    const workspace = await openWorkspace(project, attempt)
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
    // If the attempt has landed and been edited since, the edits move onto the accepted head.
    const mustMove = landed?.baseId === attempt.baseId && head.branch === saved.branch
    const conflicts = mustMove ? await mergeInto(project, workspace, head, { onlyClean: true }) : []
    const started = await followUp(project, workspace, asked)
    if (conflicts.length > 0) started.notes.push("newer landings conflict: run 'git hop refresh'")
    return started
  })
}

/** Whether `begin` or `prompt` would, as things stand, neither make a worktree nor run `hop.setup`. */
export async function isQuickStart(host: Host): Promise<boolean> {
  const project = await findProject(host)
  return (
    !!project && !setupCommand(project.config) && freeWorktrees(project, 'workspace').length > 0
  )
}
