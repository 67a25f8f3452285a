// The previews of approving, cancelling and undoing a landing. They change nothing.
import type { TreePair } from '../../../git/diff/patches.js'
import { branchName } from '../../../git/refs/branch-name.js'
import { upstreamOf } from '../../../git/remotes/upstream.js'
import { isCancellable } from '../../../hop/attempts/close.js'
import { landedProposal } from '../../../hop/attempts/landed.js'
import { selectAttempt } from '../../../hop/attempts/select.js'
import { withSources } from '../../../hop/attempts/sources.js'
import { attemptsToCancel } from '../../../hop/commands/cancel.js'
import { goesToBranch } from '../../../hop/commands/land.js'
import { selectReview } from '../../../hop/landing/review.js'
import { isLanding, latestReplay, undoOf } from '../../../hop/landing/undone-or-replayed.js'
import { openProject } from '../../../hop/open-project.js'
import type { Project } from '../../../hop/project.js'
import { settingHolds } from '../../../hop/publication/push-holds.js'
import type { Outgoing } from '../../../hop/publication/verdict.js'
import { entryOf } from '../../../hop/views/entries.js'
import { forecastMerge, treeToLandOn } from '../../../hop/views/forecast.js'
import { liveTree } from '../../../hop/views/live-tree.js'
import { promptLine } from '../../../hop/views/prompts.js'
import { queueView } from '../../../hop/views/queue.js'
import { shownDiff } from '../../../hop/views/report-diffs.js'
import { CommandError, ConflictError } from '../../../system/errors.js'
import { pathText } from '../../../system/tree-path.js'
import { listed, quoteList } from '../../../system/wording.js'
import type { Context } from '../../command.js'
import type { Effect } from '../../report/parts.js'
import { commandLine, shortId } from '../../state-words.js'
import { cancelCommand } from '../attempts/cancel.js'
import { approveCommand } from '../landing/approve.js'
import { undoCommand } from '../landing/undo.js'
import { type Call, effects, type Plan } from './plan.js'

export async function planApproval(context: Context, proposalId: string): Promise<Plan> {
  const project = await openProject(context)
  const {
    name,
    proposal,
    attemptId,
    onto,
    command = [],
    noVerify,
  } = selectReview(project, proposalId)
  const branch = onto ? `refs/heads/${branchName(onto)}` : proposal.branch!
  // As in the landing itself, only what has landed on this very branch is left out.
  const landed = project.states.lastLandedProposal(attemptId, proposal.baseId, branch)
  const [base, theirs] = [(landed ?? project.states.get(proposal.baseId!)).tree, proposal.tree]
  const { conflicts } = await mergeOnto(project, branch, [base, theirs])
  const toOwnBranch = goesToBranch(project, attemptId)
  const { tree } = await liveTree(project, project.attempts.get(attemptId))
  return {
    question: `Land '${name}' on ${toOwnBranch ? 'a branch of its own' : branchName(branch)}?`,
    subject: entryOf(project, proposal).title,
    effects: effects(
      toOwnBranch
        ? {
            tone: 'warn',
            text: "as 'hop.land' says, that branch is pushed for a pull request, and your checkout does not change",
          }
        : mergeEffect(branch, conflicts),
      tree !== proposal.tree && {
        tone: 'warn',
        text: 'the workspace has been edited since; only the changes below land',
      },
      noVerify && { tone: 'warn', text: 'its agent asked to skip the commit hooks' },
      ...checkEffects(project, command),
      !toOwnBranch && (await pushEffect(project, branch)),
    ),
    diff: await shownDiff(project.repository, [base, theirs]),
    diffCommand: `git hop diff ${shortId(proposal.id)}`,
    call: { tool: 'hop', command: approveCommand, words: [proposal.id] },
  }
}

export async function planCancellation(context: Context, attemptId: string): Promise<Plan> {
  const project = await openProject(context)
  // A reconciliation's card stands for its source too, whose cancellation takes it along.
  const source = withSources(project, selectAttempt(project, attemptId)).findLast((each) =>
    isCancellable(project, each),
  )
  const attempts = attemptsToCancel(project, source?.id ?? attemptId)
  const ids = attempts.map(({ id }) => id)
  const { id, name } = attempts[0]!
  const isQueued = queueView(project).entries.some((entry) => ids.includes(entry.attemptId!))
  return {
    question: `Cancel '${name}'?`,
    subject: promptLine(project, project.prompts.firstOf(id).id),
    effects: effects(
      {
        tone: 'warn',
        text: 'it can then never land, and its agent is told so when it tries to go on',
      },
      isQueued && { tone: 'warn', text: 'its landing, which is under way, is stopped' },
      attempts.length > 1 && { tone: 'warn', text: 'its reconciliations are cancelled with it' },
      landedProposal(project, id) && { tone: 'plain', text: 'what it has landed already stays' },
      {
        tone: 'good',
        text: 'its work is saved first and stays on record; your checkout does not change',
      },
    ),
    basis: ids,
    call: { tool: 'hop', command: cancelCommand, words: [id] },
  }
}

export async function planUndo(context: Context, stateId: string): Promise<Plan> {
  const project = await openProject(context)
  const landing = latestReplay(project, project.states.get(stateId))
  const { id, branch, baseId, tree } = landing
  if (!isLanding(landing) || undoOf(project, landing)) {
    const message = `'${id}' ${isLanding(landing) ? 'has been undone already' : 'is no landing'}`
    throw new CommandError('nothing_to_undo', message, { next: "see 'git hop history'" })
  }
  const call: Call = { tool: 'hop', command: undoCommand, words: [id] }
  const subject = entryOf(project, landing).title
  if (project.replays.has(landing)) {
    const text = 'it conflicts with your commits and never reached the branch, so no revert is made'
    return {
      question: 'Drop this landing?',
      subject,
      effects: [{ tone: 'warn', text }, await pushEffect(project, branch!)],
      call,
    }
  }
  const { trees, conflicts } = await mergeOnto(project, branch!, [
    tree,
    project.states.get(baseId!).tree,
  ])
  if (conflicts.length > 0) {
    const message = `cannot undo it, since later work has changed the same lines of ${quoteList(conflicts)}`
    throw new ConflictError('conflict', message, {
      next: `undo that work first, or resolve it yourself with 'git revert ${landing.commit.slice(0, 12)}'`,
    })
  }
  return {
    question: `Undo this landing on ${branchName(branch!)}?`,
    subject,
    effects: effects(
      trees[0] === trees[1]
        ? { tone: 'warn', text: 'the branch no longer has its changes, so no file changes' }
        : {
            tone: 'good',
            text: 'a new commit makes the changes below; later work stays, and the undo can be undone',
          },
      ...checkEffects(project),
      await pushEffect(project, branch!),
    ),
    diff: await shownDiff(project.repository, trees),
    diffCommand: `git hop diff ${shortId(id)} ${shortId(baseId!)}`,
    call,
  }
}

/** The branch's tree before and after a change is merged into it, and where that conflicts. */
async function mergeOnto(
  project: Project,
  branch: string,
  [base, theirs]: TreePair,
): Promise<{ trees: TreePair; conflicts: string[] }> {
  const ours = await treeToLandOn(project, branch)
  const { tree, conflicts } = await forecastMerge(project, { base, ours, theirs })
  return {
    trees: [ours, tree],
    conflicts: [...new Set(conflicts.map(({ path }) => pathText(path)))],
  }
}

function mergeEffect(branch: string, conflicts: string[]): Effect {
  if (conflicts.length === 0)
    return { tone: 'good', text: `it merges cleanly into ${branchName(branch)}` }
  return {
    tone: 'bad',
    text: `it conflicts in ${listed(conflicts)}, so it will not land yet, and a reconciliation is opened`,
  }
}

/** `command` is the check that the agent gave, which an approval runs as the user. */
function checkEffects({ config }: Project, command: readonly string[] = []): Effect[] {
  const [owners, agents] = [config.text('hop.check'), commandLine(command)]
  if (!owners && !agents) return [{ tone: 'plain', text: 'no check is run' }]
  return effects(
    owners && { tone: 'plain', text: 'the result must pass your check:', command: owners },
    agents &&
      agents !== owners && {
        tone: 'plain',
        text: "the result must pass its agent's check:",
        command: agents,
      },
  )
}

async function pushEffect({ config, repository }: Project, branch: string): Promise<Effect> {
  const upstream = await upstreamOf(repository, config, branch)
  if (!upstream)
    return { tone: 'plain', text: 'nothing is pushed, since the branch has no upstream' }
  const [hold] = settingHolds(config, { branch, upstream } as Outgoing)
  if (hold) return { tone: 'plain', text: `nothing is pushed, since ${hold[1]}` }
  return { tone: 'warn', text: `it is then pushed to '${upstream.name}', unless the push is held` }
}
