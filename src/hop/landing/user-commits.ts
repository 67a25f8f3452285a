// Imports the user's own commits. A branch's tip is adopted as it is, whatever was done to get
// there. Each accepted state that the branch had not received is then replayed: its change is made
// again on that tip, as a new accepted state. A merge would do in one step, but would bring back
// the commits that an amend or a reset dropped. All of this needs the acceptance lock.
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { hasObject } from '../../git/objects/objects.js'
import type { Repository } from '../../git/repository/repository.js'
import { unknownBranch } from '../checkout/choose-branch.js'
import type { Project } from '../project.js'
import { buildState, newStateId } from '../proof/create-state.js'
import type { Lineage } from '../store/lineage.js'
import type { Input } from '../store/proof-format.js'
import type { State } from '../store/state-format.js'
import { branchTip, isUnborn, writeUnborn } from '../store/unborn.js'
import {
  acceptState,
  buildAcceptedState,
  commitMessage,
  type Labels,
  mergeAndProve,
  proveTree,
} from './candidate.js'

/** Brings a branch's lineage level with the branch, starting it if there is none. */
export async function followBranch(project: Project, branch: string): Promise<Lineage> {
  const tip = branchTip(project.repository, branch)
  if (!tip) throw unknownBranch(branch)
  const lineage = project.lineages.get(branch)
  if (tip !== lineage?.onBranch.commit) {
    if (isUnborn(tip)) await writeUnborn(project.repository)
    const waiting = lineage ? project.lineages.notOnBranch(lineage) : []
    const held = await countHeld(project.repository, waiting, tip)
    if (waiting[held - 1]?.commit === tip) noteOnBranch(project, waiting.slice(0, held), lineage!)
    else await adopt(project, branch, tip, waiting.slice(held))
  }
  await replayPending(project, branch)
  return project.lineages.get(branch)!
}

/** Makes anew, on the branch's tip, the accepted states that it has yet to receive. */
export async function rebuildUnreceived(project: Project, lineage: Lineage): Promise<void> {
  await adopt(
    project,
    lineage.branch,
    lineage.onBranch.commit,
    project.lineages.notOnBranch(lineage),
  )
  await replayPending(project, lineage.branch)
}

/** The change that an accepted state made, as an input. */
export function replayOf(project: Project, state: State): { input: Input; labels: Labels } {
  const { id, tree, taskId, attemptId, agent, summary } = state
  const baseTree = project.states.get(state.baseId!).tree
  const { commit, merged } = project.states.proofOf(id)?.inputs[0] ?? {}
  return {
    input: { kind: 'replay', baseTree, tree, state: id, commit, merged },
    labels: { taskId, attemptId, agent, summary, edges: [{ type: 'replays', target: id }] },
  }
}

/** How many of the states in `waiting`, from the oldest, the history of `tip` holds. */
async function countHeld(repository: Repository, waiting: State[], tip: string): Promise<number> {
  for (let count = waiting.length; count > 0; count--) {
    const { commit } = waiting[count - 1]!
    if ((await hasObject(repository, commit)) && (await isAncestor(repository, commit, tip))) {
      return count
    }
  }
  return 0
}

/** Records that the user fast-forwarded the branch to these states, which wrote their files too. */
function noteOnBranch(project: Project, states: State[], { onBranch }: Lineage): void {
  const newest = states.at(-1)!
  const checkedOut = project.lineages.checkedOut()
  project.database.transaction(() => {
    project.lineages.setOnBranch(newest)
    if ([onBranch, ...states].some(({ id }) => id === checkedOut?.id))
      project.lineages.setCheckedOut(newest)
  })
}

/** Makes `tip` the accepted head, and queues the `pending` states to be replayed on it. */
async function adopt(
  project: Project,
  branch: string,
  tip: string,
  pending: State[],
): Promise<void> {
  const { repository } = project
  const head = project.lineages.get(branch)?.head
  const { tree } = await readCommit(repository, tip)
  const isFirst = !project.states.hasAccepted()
  const input = { kind: 'commit', baseTree: head?.tree ?? tree, tree, commit: tip } as const
  const proof = isFirst ? undefined : await proveTree(project, branch, head, input, tree)
  const origin = isFirst ? 'initial' : 'commit'
  const accepted = { id: newStateId('accepted'), commit: tip, origin, proof } as const
  const wanted = { kind: 'accepted' as const, tree, base: head, branch, accepted }
  const unsaved = await buildState(repository, wanted)
  await acceptState(project, unsaved, (state) => {
    project.lineages.setOnBranch(state)
    project.replays.add(branch, pending)
    if (project.lineages.checkedOut()?.branch === branch) project.lineages.setCheckedOut(state)
  })
}

/** Replays the pending states in order. One that conflicts stays pending, as do those after it. */
async function replayPending(project: Project, branch: string): Promise<void> {
  for (const pending of project.replays.pendingOn(branch)) {
    const { head } = project.lineages.get(branch)!
    const { input, labels } = replayOf(project, pending)
    const built = await mergeAndProve(project, head, input)
    if ('conflicted' in built) return
    const id = newStateId('accepted')
    const message = (await messageOf(project.repository, pending, id)) ?? commitMessage(id, labels)
    const unsaved = await buildAcceptedState(project, { ...built, id, head, message, labels })
    await acceptState(project, unsaved)
  }
}

/** The message of the state's commit, with whatever a hook added, and with `id` in its trailer. */
async function messageOf(
  repository: Repository,
  state: State,
  id: string,
): Promise<string | undefined> {
  if (!(await hasObject(repository, state.commit))) return undefined
  const { message } = await readCommit(repository, state.commit)
  return message.includes(state.id) ? message.replaceAll(state.id, id) : undefined
}
