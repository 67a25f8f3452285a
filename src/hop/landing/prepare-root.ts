// Makes sure that the root can take a landing. This runs before the check, and again after it.
import { treeChanges } from '../../git/objects/trees.js'
import { RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import { lookForChanges } from '../checkout/compare-files.js'
import {
  Blocked,
  blockedAt,
  obstacleTo,
  requireNoOperation,
  requireOnBranch,
  RootBusy,
} from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import type { Project } from '../project.js'
import type { Lineage } from '../store/lineage.js'
import type { Input } from '../store/proof-format.js'
import { importUserCommits, requireFreeRoot } from './catch-up.js'

interface LandingIntent {
  branch: string
  intoRoot: boolean
  input: Pick<Input, 'kind'>
}

/** Imports the user's commits, and refuses a root that is busy. Needs the acceptance lock. */
export async function prepareRoot(
  project: Project,
  { branch, intoRoot, input }: LandingIntent,
): Promise<Lineage> {
  const { lineage, obstacle } = await importUserCommits(project, branch)
  if (!intoRoot) return lineage
  if (obstacle) throw obstacle
  if (input.kind === 'capture') {
    requireNoOperation(project.repository)
    requireOnBranch(project.repository, branch)
    return lineage
  }
  const checkedOut = await requireFreeRoot(project, lineage).catch((error: unknown) => {
    throw withRetryAdvice(error, input.kind)
  })
  if (checkedOut.id === lineage.onBranch.id) return lineage

  // An earlier landing wrote its files but did not move the branch. That is finished first.
  const unprojected = await treeChanges(project.repository, lineage.onBranch.tree, checkedOut.tree)
  const { missing } = await lookForChanges(project, unprojected)
  if (missing.length > 0) throw staleRoot(missing)
  // Whatever blocks this is reported by the landing's own projection.
  await obstacleTo(() => projectHead(project, lineage))
  return project.lineages.get(branch)!
}

export function staleRoot(paths: readonly TreePath[]): Blocked {
  return blockedAt(
    'stale_root',
    paths,
    (list) => `the branch is behind what was landed, and the root differs from that at ${list}`,
    "run 'git hop sync' if the root is just out of date, or 'git hop capture' if you meant it",
  )
}

/** The usual advice is to `sync`. That would not do here, since nothing has been accepted yet. */
function withRetryAdvice(error: unknown, kind: Input['kind']): unknown {
  if (!(error instanceof RootBusy)) return error
  const orHere = error.code === 'other_branch' ? '; or land on this branch with --onto' : ''
  const next =
    kind === 'proposal' || kind === 'reconciliation'
      ? `${error.remedy}, then land again${orHere}; or run 'git hop accept', which leaves the root alone`
      : `${error.remedy}, then run the command again`
  return new RefusedError(error.code, error.message, { next, data: { ...error.data, next } })
}
