import { mkdirSync } from 'node:fs'
import { hasEdits } from '../../../git/index/status.js'
import { isGitlink } from '../../../git/objects/entry.js'
import { leafAt } from '../../../git/objects/trees.js'
import { readHead } from '../../../git/refs/read.js'
import { onDisk } from '../../../system/tree-path.js'
import { checkoutAt, declaredSubmodules } from '../../checkout/files/submodules.js'
import type { Project } from '../../project.js'
import type { OpenWorktree } from './pooled-worktree.js'
import { setAside } from './trash.js'

/** Empties each submodule of a reused worktree that is not exactly at its commit. */
export async function emptyStaleSubmodules(
  project: Project,
  { repository, row }: OpenWorktree,
): Promise<void> {
  for (const path of declaredSubmodules(repository)) {
    const checkout = checkoutAt(repository, path)
    const gitlink = checkout && (await leafAt(repository, row.tree!, path))
    if (!gitlink || !isGitlink(gitlink)) continue
    if (readHead(checkout).commit === gitlink.oid && !(await hasEdits(checkout))) continue
    project.worktrees.update(row, { setup: null })
    setAside(project, row, [path])
    mkdirSync(onDisk(repository.root, path), { recursive: true })
  }
}
