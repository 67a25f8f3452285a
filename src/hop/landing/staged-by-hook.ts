// Takes what a `pre-commit` hook staged out of its private Git directory, under a proposal's rules.
import { diffTrees } from '../../git/diff/tree-listing.js'
import { objectSizes } from '../../git/objects/blobs.js'
import { type GitChange, isGitlink } from '../../git/objects/entry.js'
import { editTree } from '../../git/objects/trees.js'
import { importObjects } from '../../git/private-git-dir.js'
import type { Repository } from '../../git/repository/repository.js'
import { gitText } from '../../git/repository/run.js'
import { pathText } from '../../system/tree-path.js'
import { withoutCopiesIn } from '../attempts/copied-files.js'
import type { Borrowed } from '../checks/borrowed-worktree.js'
import { isSubmodule } from '../checkout/files/submodules.js'
import { refuseLargeFiles, refuseNestedRepositories } from '../checkout/files/to-git.js'
import { maxFileSize } from '../checkout/files/worktree.js'
import type { Project } from '../project.js'

/** The tree in the index of `hooked`. Only the blobs that it keeps reach the real repository. */
export async function treeStagedByHook(
  project: Project,
  { open, tree }: Borrowed,
  hooked: Repository,
): Promise<string> {
  const staged = await diffTrees(hooked, tree, await gitText(hooked, ['write-tree']))
  const changes = await withoutCopiesIn(open, tree, staged)
  const named = (test: (change: GitChange) => boolean): string[] =>
    changes.filter(test).map(({ path }) => pathText(path))
  refuseNestedRepositories(
    named(({ path, before, after }) => isGitlink(after) && !isSubmodule(hooked, path, before)),
  )
  const blobs = changes.flatMap(({ after }) => (after && !isGitlink(after) ? after.oid : []))
  const [sizes, limit] = [await objectSizes(hooked, blobs), maxFileSize(project.config)]
  refuseLargeFiles(
    named(({ before, after }) => !before && (sizes.get(after!.oid) ?? 0) > limit),
    limit,
  )
  await importObjects(hooked, project.repository, blobs)
  return editTree(project.repository, tree, changes)
}
