// The user's own commits. A branch's tip is adopted as it is, whatever was done to get there; the
// accepted states that the branch had not received are then replayed on it, one by one. A merge
// would do in one step, but would bring back the commits that an amend or a reset dropped.
//
// All of this needs the acceptance lock.
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { hasObject } from '../../git/objects/objects.js'
import { treeChanges } from '../../git/objects/trees.js'
import type { Project } from '../project.js'
import { type Input, makeProof } from '../proof/proof.js'
import { verify } from '../proof/verify.js'
import { draftState, newStateId } from '../proof/create-state.js'
import {
  type Lineage,
  readLineage,
  readMarker,
  setMarker,
  setReceived,
  unknownBranch,
  unreceived,
} from '../store/lineage.js'
import { addOwed, owedTo } from '../store/pending-replays.js'
import { getState, proofOf, selectStates } from '../store/states.js'
import type { State } from '../store/state.js'
import { branchTip, UNBORN, writeUnborn } from '../store/unborn.js'
import { admit, buildCandidate, commitMessage, draftAccepted, type Labels } from './candidate.js'

/** Brings a branch's lineage level with the branch, starting it if there is none. */
export async function followBranch(project: Project, branch: string): Promise<Lineage> {
  const tip = branchTip(project.repository, branch)
  if (!tip) throw unknownBranch(branch)
  const lineage = readLineage(project, branch)
  if (tip !== lineage?.received.commit) {
    if (tip === UNBORN) await writeUnborn(project.repository)
    const waiting = lineage ? unreceived(project, lineage) : []
    const held = await countHeld(project, waiting, tip)
    if (waiting[held - 1]?.commit === tip) noteReceived(project, waiting.slice(0, held), lineage!)
    else await adopt(project, branch, tip, waiting.slice(held))
  }
  await replayOwed(project, branch)
  return readLineage(project, branch)!
}

/** Makes anew, on the branch's tip, the accepted states that it has yet to receive. */
export async function rebuildUnreceived(project: Project, lineage: Lineage): Promise<void> {
  await adopt(project, lineage.branch, lineage.received.commit, unreceived(project, lineage))
  await replayOwed(project, lineage.branch)
}

/** The change that an accepted state made, as an input. */
export function replayOf(project: Project, state: State): { input: Input; labels: Labels } {
  const { id, tree, taskId, attemptId, agent, summary } = state
  const baseTree = getState(project, state.baseId!).tree
  const commit = proofOf(project, id)?.inputs[0]?.commit
  return {
    input: { kind: 'replay', baseTree, tree, state: id, commit },
    labels: { taskId, attemptId, agent, summary, edges: [{ type: 'replays', target: id }] },
  }
}

/** How many of `waiting`, from the oldest, are in the history of `tip`. */
async function countHeld({ repository }: Project, waiting: State[], tip: string): Promise<number> {
  for (let count = waiting.length; count > 0; count--) {
    const { commit } = waiting[count - 1]!
    if ((await hasObject(repository, commit)) && (await isAncestor(repository, commit, tip))) {
      return count
    }
  }
  return 0
}

/** The user took these by a fast-forward of their own, which wrote the files as well. */
function noteReceived(project: Project, states: State[], { received }: Lineage): void {
  const newest = states.at(-1)!
  const marker = readMarker(project)
  project.database.transaction(() => {
    setReceived(project, newest)
    if ([received, ...states].some(({ id }) => id === marker?.id)) setMarker(project, newest)
  })
}

async function adopt(project: Project, branch: string, tip: string, owed: State[]): Promise<void> {
  const { repository } = project
  const head = readLineage(project, branch)?.head
  const { tree } = await readCommit(repository, tip)
  const baseTree = head?.tree ?? tree
  const isFirst = selectStates(project, "WHERE kind = 'accepted' LIMIT 1").length === 0
  const input = { kind: 'commit', baseTree, tree, commit: tip } as const
  const claim = makeProof(baseTree, tree, input, await treeChanges(repository, baseTree, tree))
  const proof = isFirst ? undefined : await verify(project, branch, head, claim)
  const origin = isFirst ? 'initial' : 'commit'
  const accepted = { id: newStateId('accepted'), commit: tip, origin, proof } as const
  const draft = await draftState(project, { kind: 'accepted', tree, base: head, branch, accepted })
  await admit(project, draft, (state) => {
    setReceived(project, state)
    addOwed(project, branch, owed)
    if (readMarker(project)?.branch === branch) setMarker(project, state)
  })
}

/** Stops at the first that conflicts. It and those after it stay owed. */
async function replayOwed(project: Project, branch: string): Promise<void> {
  for (const owed of owedTo(project, branch)) {
    const { head } = readLineage(project, branch)!
    const { input, labels } = replayOf(project, owed)
    const built = await buildCandidate(project, head, input)
    if ('conflicted' in built) return
    const id = newStateId('accepted')
    const message = (await messageOf(project, owed, id)) ?? commitMessage(id, labels)
    await admit(project, await draftAccepted(project, { ...built, id, head, message, labels }))
  }
}

/** The state's own message, with whatever a hook added to it, for the state `id`. */
async function messageOf(
  { repository }: Project,
  state: State,
  id: string,
): Promise<string | undefined> {
  if (!(await hasObject(repository, state.commit))) return undefined
  const { message } = await readCommit(repository, state.commit)
  return message.includes(state.id) ? message.replaceAll(state.id, id) : undefined
}
