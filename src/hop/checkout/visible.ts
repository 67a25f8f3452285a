// What the root's files hold at given paths, in Git's terms. Only those paths are looked at.
import { type GitChange, type GitEntry, GitMode } from '../../git/objects/entry.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Entry } from '../../worktree/files/entry.js'
import { lookAt } from '../../worktree/files/read-entry.js'
import { sparseTest } from './files/from-git.js'
import { toGitChanges } from './files/to-git.js'
import type { Project } from '../project.js'
import { rootWorktree } from './root-worktree.js'

export interface Sighting {
  path: TreePath
  expected: GitEntry | undefined
  onDisk: Entry | undefined
}

/** Where what was seen is not what was expected. `after` is what `git add` would make of it. */
export function surprises(project: Project, sightings: readonly Sighting[]): Promise<GitChange[]> {
  const differences = sightings.flatMap(({ path, expected, onDisk }) => {
    const isDirectory = onDisk?.kind === 'directory'
    // A submodule's checkout is the user's to move, as it is after `git merge`.
    if (expected?.mode === GitMode.gitlink && (isDirectory || !onDisk)) return []
    if (!expected && (isDirectory || !onDisk)) return []
    return { path, inTree: expected, onDisk: isDirectory ? undefined : onDisk }
  })
  return toGitChanges(rootWorktree(project), differences, { store: false })
}

export interface Visibility {
  /** Where the root does not hold the change's result. */
  missing: TreePath[]
  /** Rightly absent, being outside the sparse checkout. */
  sparse: TreePath[]
}

/** How much of these changes the root's files show. */
export async function lookForChanges(
  project: Project,
  changes: readonly GitChange[],
): Promise<Visibility> {
  const isLeftOut = sparseTest(rootWorktree(project), project.config)
  const sparse: TreePath[] = []
  const sightings: Sighting[] = []
  for (const change of changes) {
    const { path, after } = change
    const onDisk = lookAt(project.repository.root, path)
    if (after && !onDisk && isLeftOut(change)) sparse.push(path)
    else sightings.push({ path, expected: after, onDisk })
  }
  return { missing: (await surprises(project, sightings)).map(({ path }) => path), sparse }
}
