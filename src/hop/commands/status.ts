// Looks, and changes nothing: it takes no lock, and reports interrupted work without finishing it.
import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import { type Standing, standingOf } from '../../git/remotes/upstream.js'
import { type Operation, operationUnderWay } from '../../git/repository/operation.js'
import { rootEdits } from '../checkout/edits.js'
import { obstacleTo, requireNoLock, type Sync } from '../checkout/obstacles.js'
import { requireFreeRoot, requireNoPendingReplay } from '../landing/catch-up.js'
import { waitingReviews } from '../landing/review.js'
import type { Project } from '../project.js'
import { publicationOf } from '../publication/status.js'
import { isBehind, type Lineage } from '../store/lineage.js'
import type { Publication } from '../store/publications.js'
import type { State } from '../store/state-format.js'
import { branchTip } from '../store/unborn.js'
import { type NamedQueue, namedQueue } from '../views/named-queue.js'

export interface Status {
  root: string
  /** Null if HEAD is detached. */
  branch: string | null
  /** What HEAD points to; null before the first commit. */
  commit: string | null
  operation: Operation | null
  /** The accepted head; null on a branch that Hop has not seen yet. */
  accepted: State | null
  /** The id of the accepted state whose files are in the root. */
  materialized: string | null
  /** The ids of the accepted states that the branch has yet to receive, oldest first. */
  unreceived: string[]
  /** Other branches that have yet to receive accepted states. */
  othersBehind: string[]
  /** The branch has moved since Hop last looked. The next command adopts its tip. */
  branchMoved: boolean
  sync: Omit<Sync, 'status'> & { status: 'current' | 'behind' | 'interrupted' | 'blocked' }
  edits: string[]
  upstream: Standing | null
  /** How far the accepted head is published; null if there is no branch. */
  publication: Publication | null
  queue: NamedQueue
  /** The names of the attempts whose proposals wait for review. */
  awaitingReview: string[]
}

export async function status(project: Project): Promise<Status> {
  const { repository, config } = project
  const { ref, commit } = readHead(repository)
  const checkedOut = project.lineages.checkedOut()
  const branch = ref ?? checkedOut?.branch
  const lineage = project.lineages.get(branch)
  const waiting = lineage
    ? [...project.lineages.notOnBranch(lineage), ...project.replays.pendingOn(lineage.branch)]
    : []
  const branchMoved = !!lineage && branchTip(repository, lineage.branch) !== lineage.onBranch.commit
  const [sync, edits, upstream] = await Promise.all([
    syncStatus(project, lineage, branchMoved),
    rootEdits(project),
    ref ? standingOf(repository, config, ref) : undefined,
  ])
  return {
    root: repository.root,
    branch: ref && branchName(ref),
    commit,
    operation: operationUnderWay(repository),
    accepted: lineage?.head ?? null,
    materialized: checkedOut?.id ?? null,
    unreceived: waiting.map(({ id }) => id),
    othersBehind: project.lineages
      .branchesBehind()
      .filter((other) => other !== branch)
      .map(branchName),
    branchMoved,
    sync,
    edits,
    upstream: upstream ?? null,
    publication: branch ? await publicationOf(project, branch) : null,
    queue: namedQueue(project),
    awaitingReview: waitingReviews(project).map(({ name }) => name),
  }
}

async function syncStatus(
  project: Project,
  lineage: Lineage | undefined,
  branchMoved: boolean,
): Promise<Status['sync']> {
  const next = "run 'git hop sync'"
  if (project.pending.any()) {
    return { status: 'interrupted', message: 'a landing is under way, or was interrupted', next }
  }
  if (!lineage) return { status: 'current' }
  const behind = isBehind(lineage)
  const obstacle = await obstacleTo(async () => {
    if (behind && !branchMoved) await requireFreeRoot(project, lineage)
    if (behind) requireNoLock(project.repository, lineage.branch)
    requireNoPendingReplay(project, lineage.branch)
  })
  if (obstacle) return { ...obstacle, status: 'blocked' }
  if (!behind) return { status: 'current' }
  return { status: 'behind', message: 'the branch has yet to receive accepted work', next }
}
