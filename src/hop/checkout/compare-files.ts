// Compares single paths of the root, or of a tree, with what is expected there. It looks at no others.
import { type GitChange, type GitEntry, isGitlink, sameGitEntry } from '../../git/objects/entry.js'
import { leafAt } from '../../git/objects/trees.js'
import { objectFormatOf, type Repository } from '../../git/repository/repository.js'
import type { TreePath } from '../../system/tree-path.js'
import { absentByCase } from '../../worktree/files/case-only-renames.js'
import type { Entry } from '../../worktree/files/entry.js'
import { readPath } from '../../worktree/files/read-entry.js'
import type { Project } from '../project.js'
import { leftOutTest } from './files/from-git.js'
import { toGitChanges } from './files/to-git.js'
import { rootWorktree } from './files/worktree.js'

export interface Observation {
  path: TreePath
  expected: GitEntry | undefined
  onDisk: Entry | undefined
}

/** The paths that do not hold what was expected. `after` is what `git add` would make of each. */
export function mismatches(
  project: Project,
  observations: readonly Observation[],
): Promise<GitChange[]> {
  const differences = observations.flatMap(({ path, expected, onDisk }) => {
    const file = onDisk?.kind === 'directory' ? undefined : onDisk
    // A submodule's checkout is the user's to move, as it is after `git merge`.
    if (!file && (!expected || isGitlink(expected))) return []
    return { path, inTree: expected, onDisk: file }
  })
  return toGitChanges(rootWorktree(project), differences, { store: false })
}

export interface Visibility {
  /** The paths at which the root does not hold the change's result. */
  missing: TreePath[]
  /** The paths that are absent only because they are outside the sparse checkout. */
  sparse: TreePath[]
}

/** How much of these changes the root's files show. */
export async function lookForChanges(
  project: Project,
  changes: readonly GitChange[],
): Promise<Visibility> {
  const isLeftOut = leftOutTest(rootWorktree(project), project.config)
  const format = objectFormatOf(project.repository)
  const sparse: TreePath[] = []
  const observations: Observation[] = []
  const misspelled = absentByCase(project.repository.root, changes)
  for (const change of changes) {
    const { path, after } = change
    const onDisk = misspelled.has(path)
      ? undefined
      : readPath(project.repository.root, path, { format })
    if (after && !onDisk && isLeftOut(change)) sparse.push(path)
    else observations.push({ path, expected: after, onDisk })
  }
  return { missing: (await mismatches(project, observations)).map(({ path }) => path), sparse }
}

/** The changes at whose path `tree` holds the `before` entry, or the `after` entry. */
export async function whereTreeHolds(
  repository: Repository,
  tree: string,
  changes: readonly GitChange[],
  side: 'before' | 'after',
): Promise<GitChange[]> {
  const held = await Promise.all(changes.map(({ path }) => leafAt(repository, tree, path)))
  return changes.filter((change, index) => sameGitEntry(held[index], change[side]))
}
