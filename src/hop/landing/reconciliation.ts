// A conflict becomes an attempt of its own. Landing its proposal settles whatever conflicted.
import { type GitEntry, GitMode } from '../../git/objects/entry.js'
import { CONFLICT_MARKER, type Merged } from '../../git/diff/merge.js'
import { readObject } from '../../git/objects/objects.js'
import { treeChanges } from '../../git/objects/trees.js'
import { ConflictError, RefusedError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { openReconciliation } from '../attempts/reconcile.js'
import type { Project } from '../project.js'
import type { Input } from '../proof/proof.js'
import { getState } from '../store/states.js'
import type { Edge, State } from '../store/state.js'
import type { Labels } from './candidate.js'

/** What the accepted state of a reconciliation inherits from the input that conflicted. */
export interface Settlement {
  edges: readonly Edge[]
  /** A remote commit, which becomes its second parent. */
  commit?: string
}

/** Opens the workspace, and returns the error that tells of it. */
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
  const settlement: Settlement = { edges: labels.edges ?? [], commit: input.commit }
  const reconciliation = await openReconciliation(project, {
    source,
    what,
    onto: head,
    tree: merged.tree,
    conflicts,
    alongside: (attemptId) => markReconciling(project, attemptId, settlement),
  })
  return new ConflictError('conflict', message, {
    next: `resolve that in '${reconciliation.workspace}', then run 'git hop land --summary TEXT -- COMMAND' there`,
    data: { reconciliation, conflicts },
  })
}

/** From now on, the attempt's proposals may hold no markers, and need a passing check. */
export function markReconciling(project: Project, attemptId: string, settlement: Settlement): void {
  const sql = 'INSERT OR IGNORE INTO reconciliations VALUES (?, ?)'
  project.database.run(sql, attemptId, JSON.stringify(settlement))
}

/** Undefined unless the attempt is a reconciliation. */
export function settlementOf(
  { database }: Project,
  attemptId: string | null,
): Settlement | undefined {
  const sql = 'SELECT body FROM reconciliations WHERE attempt_id = ?'
  const row = database.get<{ body: string }>(sql, attemptId)
  return row && (JSON.parse(row.body) as Settlement)
}

/** The paths of `tree` to which, since `base`, a conflict's markers were added. */
export async function markedPaths(project: Project, base: State, tree: string): Promise<string[]> {
  const marked = async (entry: GitEntry | undefined): Promise<boolean> =>
    !!entry &&
    entry.mode !== GitMode.gitlink &&
    CONFLICT_MARKER.test(
      (await readObject(project.repository, 'blob', entry.oid)).toString('latin1'),
    )
  const paths: string[] = []
  for (const { path, before, after } of await treeChanges(project.repository, base.tree, tree)) {
    if ((await marked(after)) && !(await marked(before))) paths.push(pathText(path))
  }
  return paths
}

export async function refuseMarkers(project: Project, base: State, tree: string): Promise<void> {
  const paths = await markedPaths(project, base, tree)
  if (paths.length === 0) return
  throw new RefusedError('markers_remain', `conflict markers remain in ${quoteList(paths)}`, {
    next: 'resolve the conflicts there, then propose again',
    data: { paths },
  })
}

function describe({ kind, state, commit }: Input): string {
  if (kind === 'capture') return 'what you edited'
  if (kind === 'remote') return `the upstream's commit '${commit}'`
  return kind === 'undo' ? `the undo of '${state}'` : `'${state}'`
}
