// Makes sure that the root can take a landing. This runs before the check, and again after it.
import { stagedPaths } from '../../git/index/index-update.js'
import { treeChanges } from '../../git/objects/trees.js'
import { RefusedError } from '../../system/errors.js'
import { ancestorsOf, type TreePath } from '../../system/tree-path.js'
import { lookForChanges } from '../checkout/compare-files.js'
import {
  Blocked,
  blockedAt,
  obstacleTo,
  requireNoLock,
  requireNoOperation,
  requireOnBranch,
  RootBusy,
  type Sync,
} from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { rehearseMove } from '../checkout/write.js'
import type { Project } from '../project.js'
import type { Lineage } from '../store/lineage.js'
import type { Input } from '../store/proof-format.js'
import { importUserCommits, requireFreeRoot } from './catch-up.js'

const CATCHES_UP =
  "nothing needs doing there; once it is free, it catches up at Hop's next command, such as 'git hop sync'"

interface LandingIntent {
  branch: string
  intoRoot: boolean
  input: Pick<Input, 'kind'>
  /** A busy root is no refusal: the landing is accepted, and the root catches up later. */
  mayDefer?: boolean
}

export interface PreparedRoot extends Lineage {
  /** Why nothing may be written into the root now. */
  busy?: Sync
}

/** Imports the user's commits, and finds whether the root is free. Needs the acceptance lock. */
export async function prepareRoot(
  project: Project,
  { branch, intoRoot, input, mayDefer }: LandingIntent,
): Promise<PreparedRoot> {
  const { lineage, obstacle } = await importUserCommits(project, branch)
  if (!intoRoot) return lineage
  if (obstacle) throw obstacle
  if (input.kind === 'capture') {
    requireNoOperation(project.repository)
    requireOnBranch(project.repository, branch)
    return lineage
  }
  try {
    return await finishEarlierLanding(project, lineage)
  } catch (error) {
    if (!mayDefer || !(error instanceof RootBusy)) throw withRetryAdvice(error)
    project.deferrals.add(branch)
    return { ...lineage, busy: { ...error.data, next: CATCHES_UP, deferred: true } }
  }
}

/** Moves the branch, if an earlier landing wrote its files and got no further. Needs a free root. */
async function finishEarlierLanding(project: Project, lineage: Lineage): Promise<Lineage> {
  const checkedOut = await requireFreeRoot(project, lineage)
  if (checkedOut.id === lineage.onBranch.id) return lineage

  const unprojected = await treeChanges(project.repository, lineage.onBranch.tree, checkedOut.tree)
  const { missing } = await lookForChanges(project, unprojected)
  if (missing.length > 0) {
    // `git switch` writes the files first and HEAD last, so the difference may be its work.
    requireNoLock(project.repository, lineage.branch)
    await requireFreeRoot(project, lineage)
    throw staleRoot(missing)
  }
  // Whatever blocks this is reported by the landing's own projection.
  await obstacleTo(() => projectHead(project, lineage))
  return project.lineages.get(lineage.branch)!
}

/**
 * Refuses a landing of `tree` on a busy root if the user has changed one of its paths. On another
 * branch or amid an operation, the files are not the branch's, so none is in the way yet.
 */
export async function requireNoEditInTheWay(
  project: Project,
  { busy, head, onBranch }: PreparedRoot,
  tree: string,
): Promise<void> {
  if (busy?.reason !== 'staged_changes') return
  const { repository } = project
  const from = (project.lineages.checkedOut() ?? onBranch).tree
  await rehearseMove(project, { from, to: tree })
  // A change can be in the index and not in the file.
  const landing = (await treeChanges(repository, head.tree, tree)).map(({ path }) => path)
  const [files, folders] = [new Set(landing), new Set(landing.flatMap((path) => ancestorsOf(path)))]
  const clashes = (await stagedPaths(repository, onBranch.tree)).filter(
    (path) => folders.has(path) || [path, ...ancestorsOf(path)].some((part) => files.has(part)),
  )
  if (clashes.length === 0) return
  throw blockedAt(
    'path_in_the_way',
    clashes,
    (list) => `this would overwrite your staged changes to ${list}`,
    'commit your changes there, then run the command again',
  )
}

export function staleRoot(paths: readonly TreePath[]): Blocked {
  return blockedAt(
    'stale_root',
    paths,
    (list) =>
      `the branch is behind what was landed, and your checkout differs from that at ${list}`,
    "run 'git hop sync' if it is just out of date, or 'git hop capture' if you meant it",
  )
}

/** The usual advice is to `sync`. That would not do here, since nothing has been accepted yet. */
export function withRetryAdvice(error: unknown): unknown {
  if (!(error instanceof RootBusy)) return error
  const next = `${error.remedy}, then run the command again`
  return new RefusedError(error.code, error.message, { next, data: { ...error.data, next } })
}
