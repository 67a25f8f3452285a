// Writes accepted states into the root's files. A file is replaced only if it holds a version that
// Git has, so nothing is overwritten that exists nowhere else.
import { type GitChange, sameGitEntry } from '../../git/objects/entry.js'
import { leafAt, treeChanges } from '../../git/objects/trees.js'
import type { Repository } from '../../git/repository/repository.js'
import { RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Change } from '../../worktree/files/entry.js'
import { checkPlan, rewrite, syncRewritten } from '../../worktree/rewrite/rewrite.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import { mismatches } from './compare-files.js'
import { type Checkout, planCheckout } from './files/from-git.js'
import { rootWorktree } from './files/worktree.js'
import { asObstacle, blockedAt } from './obstacles.js'
import { followGitlinks } from './submodule-commits.js'

export interface RootMove {
  /** The tree that the files are taken to hold. */
  from: string
  to: string
  /** Other trees whose versions of a file may be replaced, and whose paths are looked at. */
  older?: readonly string[]
}

const WAYS_FORWARD =
  "commit your changes there, or accept them with 'git hop capture' (move an ignored file away), " +
  'then run the command again'

/** Plans the move, refuses it if anything of the user's is in the way, and hands the plan to `use`. */
export async function withCheckoutPlan<T>(
  project: Project,
  move: RootMove,
  use: (checkout: Checkout) => Promise<T> | T,
): Promise<T> {
  const changes = await changesOf(project.repository, move)
  const checkout = await planCheckout(rootWorktree(project), changes, move.to)
  try {
    await refuseEdits(project, checkout, changes, move.older ?? [])
    checkPlan(checkout.target, checkout.plan)
    return await use(checkout)
  } catch (error) {
    throw error instanceof RefusedError ? asObstacle(error) : error
  } finally {
    checkout.finish()
  }
}

/** Plans a move and writes nothing: it finds what is in the way, and fetches what is needed. */
export function rehearseMove(project: Project, move: RootMove): Promise<void> {
  return withCheckoutPlan(project, move, () => {})
}

/** Carries out a plan from `withCheckoutPlan`. Needs the acceptance lock. */
export async function writeCheckout(
  project: Project,
  checkout: Checkout,
  from: string,
  state: State,
): Promise<void> {
  try {
    if (checkout.plan.steps.length > 0) {
      await rewrite(checkout.target, checkout.plan, (intent) =>
        project.pending.record('rewrite', { from, to: state.id, intent }),
      )
    }
    markWritten(project, checkout.plan.steps, state)
    await followGitlinks(project.repository, from, state.tree)
  } catch (error) {
    throw error instanceof RefusedError ? asObstacle(error) : error
  }
}

/** Records that the root holds `state`. A file edited meanwhile will stop the projection. */
export function markWritten(project: Project, steps: readonly Change[], state: State): void {
  syncRewritten(project.repository.root, steps)
  // If a power cut undoes this, the next command finds every file written, and records it again.
  project.database.unsyncedTransaction(() => {
    project.lineages.setCheckedOut(state)
    project.lineages.setUnprojected(state.id)
    project.pending.clear('rewrite')
    project.audit.add('root.written', state.id, { paths: steps.length })
  })
}

async function changesOf(repository: Repository, move: RootMove): Promise<GitChange[]> {
  const changes = new Map<TreePath, GitChange>()
  for (const tree of new Set([move.from, ...(move.older ?? [])])) {
    for (const change of await treeChanges(repository, tree, move.to)) {
      if (!changes.has(change.path)) changes.set(change.path, change)
    }
  }
  return [...changes.keys()].sort().map((path) => changes.get(path)!)
}

/**
 * Refuses to replace a user's edit. It judges the entries in the plan, which the rewrite checks
 * again, so no edit can slip in between.
 */
async function refuseEdits(
  project: Project,
  { plan }: Checkout,
  changes: readonly GitChange[],
  older: readonly string[],
): Promise<void> {
  const changeAt = new Map(changes.map((change) => [change.path, change]))
  const observations = plan.steps.map(({ path, before }) => ({
    path,
    expected: changeAt.get(path)?.before,
    onDisk: before,
  }))
  const edited: TreePath[] = []
  for (const { path, after: seen } of await mismatches(project, observations)) {
    // If a commit of the user's overtook a projection, the files are still as Hop wrote them.
    const unprojected = project.lineages.unprojected()
    const trees = unprojected ? [...older, unprojected.tree] : older
    const versions = await Promise.all(trees.map((tree) => leafAt(project.repository, tree, path)))
    const known = [changeAt.get(path)?.after, ...versions]
    if (!known.some((version) => sameGitEntry(version, seen))) edited.push(path)
  }
  if (edited.length === 0) return
  const describe = (list: string): string => `this would overwrite your changes to ${list}`
  throw blockedAt('path_in_the_way', edited, describe, WAYS_FORWARD)
}
