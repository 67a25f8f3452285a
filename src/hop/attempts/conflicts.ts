import { CONFLICT_MARKER, type Merged } from '../../git/diff/merge.js'
import { type GitEntry, GitMode } from '../../git/objects/entry.js'
import { readObject } from '../../git/objects/objects.js'
import { treeChanges } from '../../git/objects/trees.js'
import { RefusedError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'

export interface NamedConflict {
  path: string
  /** Git's word for the conflict. Not every kind leaves markers. */
  kind: string
}

export function namedConflicts({ conflicts }: Merged): NamedConflict[] {
  return conflicts.map(({ path, kind }) => ({ path: pathText(path), kind }))
}

export function quoteConflicts(conflicts: readonly NamedConflict[]): string {
  return quoteList(conflicts.map(({ path }) => path))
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
  if (paths.length > 0) throw markersRemain(paths)
}

export function markersRemain(paths: string[]): RefusedError {
  return new RefusedError('markers_remain', `conflict markers remain in ${quoteList(paths)}`, {
    next: 'resolve the conflicts there, then propose again',
    data: { paths },
  })
}
