import { existsSync } from 'node:fs'
import { indexFile } from '../../git/index/index-reader.js'
import { lockHeld } from '../../git/repository/draft-lock.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import { RefusedError } from '../../system/errors.js'
import type { Project } from '../project.js'
import type { Edge, State } from '../store/state-format.js'
import { headForRestore } from './merged-commits.js'
import { appendState } from './save-work.js'
import { finishMove, type Workspace } from './workspace.js'

interface Destination {
  tree: string
  base: State
  edge: Edge
  /** The workspace's next HEAD. By default, the one that suits the state which `edge` restores. */
  commit?: string
}

/**
 * Replaces the content of a workspace whose work is saved. The new checkpoint is stored first, with
 * the old tree as `movingFrom`, so that the next command can finish after a kill.
 */
export async function rewriteWorkspace(
  project: Project,
  workspace: Workspace,
  { tree, base, edge, commit }: Destination,
  inTransaction?: (state: State) => void,
): Promise<State> {
  const { attempt, open } = workspace
  const operation = operationUnderWay(open.repository)
  if (operation) {
    throw new RefusedError('operation_under_way', `a ${operation} is under way in the workspace`, {
      next: `finish it, or run 'git ${operation} ${operation === 'bisect' ? 'reset' : '--abort'}' there`,
    })
  }
  const index = indexFile(open.repository)
  if (existsSync(`${index}.lock`)) throw lockHeld(`${index}.lock`)

  const movingFrom = project.states.get(attempt.headId).tree
  commit ??= await headForRestore(project, workspace, project.states.get(edge.target))
  const wanted = { kind: 'checkpoint' as const, tree, base, commit, edges: [edge] }
  const state = await appendState(project, workspace, wanted, (state) => {
    project.attempts.update(attempt, { movingFrom })
    // The conflicts of an earlier merge do not apply to the new content.
    project.reconciliations.setToStage(attempt.id, [])
    inTransaction?.(state)
  })
  await finishMove(project, workspace)
  return state
}
