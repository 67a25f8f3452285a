// A conflict becomes an attempt of its own. Landing its proposal settles whatever conflicted.
import type { Merged } from '../../git/diff/merge.js'
import { ConflictError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { openReconciliation } from '../attempts/reconcile.js'
import type { Project } from '../project.js'
import type { Input } from '../store/proof-format.js'
import { markReconciling, type ResolvedConflict } from '../store/reconciliations.js'
import type { State } from '../store/state.js'
import { getState } from '../store/states.js'
import type { Labels } from './candidate.js'

/** Opens a workspace with the conflict, and returns the error that points the user to it. */
export async function conflictOf(
  project: Project,
  head: State,
  { input, labels }: { input: Input; labels: Labels },
  merged: Merged,
): Promise<ConflictError> {
  const conflicts = merged.conflicts.map(({ path, kind }) => ({ path: pathText(path), kind }))
  const what = describe(input)
  const listed = conflicts.map(({ path }) => path)
  const message = `${what} conflicts with the accepted head in ${quoteList(listed)}`
  if (input.kind === 'capture') {
    return new ConflictError('conflict', message, {
      next: "commit your edits, then run 'git hop sync' for a workspace to reconcile them in",
      data: { conflicts },
    })
  }
  const source = input.state ? getState(project, input.state) : undefined
  const conflict: ResolvedConflict = { edges: labels.edges ?? [], commit: input.commit }
  const reconciliation = await openReconciliation(project, {
    source,
    what,
    onto: head,
    tree: merged.tree,
    conflicts,
    inTransaction: (attemptId) => markReconciling(project, attemptId, conflict),
  })
  return new ConflictError('conflict', message, {
    next: `resolve that in '${reconciliation.workspace}', then run 'git hop land --summary TEXT -- COMMAND' there`,
    data: { reconciliation, conflicts },
  })
}

function describe({ kind, state, commit }: Input): string {
  if (kind === 'capture') return 'what you edited'
  if (kind === 'remote') return `the upstream's commit '${commit}'`
  return kind === 'undo' ? `the undo of '${state}'` : `'${state}'`
}
