// Whether the root can be landed into. It is asked before the check, and again before the swap.
import { treeChanges } from '../../git/objects/trees.js'
import { RefusedError } from '../../system/errors.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import type { Input } from '../proof/proof.js'
import { requireFreeRoot, takeIn } from './catch-up.js'
import {
  Blocked,
  blockedAt,
  reportingObstacles,
  requireNoOperation,
  requireOnBranch,
} from '../checkout/obstacles.js'
import { projectHead } from '../checkout/projection.js'
import { lookForChanges } from '../checkout/visible.js'
import { type Lineage, readLineage } from '../store/lineage.js'

interface Intention {
  branch: string
  intoRoot: boolean
  input: Pick<Input, 'kind'>
}

/** Takes in what the user did, and refuses an unfit root. Needs the acceptance lock. */
export async function prepare(
  project: Project,
  { branch, intoRoot, input }: Intention,
): Promise<Lineage> {
  const { lineage, obstacle } = await takeIn(project, branch)
  if (!intoRoot) return lineage
  if (obstacle) throw obstacle
  if (input.kind === 'capture') {
    requireNoOperation(project)
    requireOnBranch(project, branch)
    return lineage
  }
  const marker = await requireFreeRoot(project, lineage).catch((error: unknown) => {
    throw thenAgain(error, input.kind)
  })
  if (marker.id === lineage.received.id) return lineage

  // The branch is older than the marker.
  const owing = await treeChanges(project.repository, lineage.received.tree, marker.tree)
  const { missing } = await lookForChanges(project, owing)
  if (missing.length > 0) throw staleRoot(missing)
  await reportingObstacles(async () => {
    await projectHead(project, lineage)
    return { status: 'synced' }
  })
  return readLineage(project, branch)!
}

export function staleRoot(paths: readonly TreePath[]): Blocked {
  return blockedAt(
    'stale_root',
    paths,
    (list) => `the branch is behind what was landed, and the root differs from that at ${list}`,
    "run 'git hop sync' if the root is just out of date, or 'git hop capture' if you meant it",
  )
}

/** Nothing was accepted, so `sync` would not get the job done. */
function thenAgain(error: unknown, kind: Input['kind']): unknown {
  if (!(error instanceof Blocked)) return error
  const wayOut = error.next.replace(/,? then (run )?'git hop sync'$/, '')
  const orHere = error.code === 'other_branch' ? '; or land on this branch with --onto' : ''
  const next =
    kind === 'proposal' || kind === 'reconciliation'
      ? `${wayOut}, then land again${orHere}; or run 'git hop accept', which leaves the root alone`
      : `${wayOut}, then run the command again`
  return new RefusedError(error.code, error.message, { next, data: { ...error.data, next } })
}
