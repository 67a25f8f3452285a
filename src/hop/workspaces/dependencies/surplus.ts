// Checks that run at once each need a worktree, and so a copy of the dependencies. When the last of
// them has ended, one copy is enough. The worktrees stay, with their build caches.
import { isDeepStrictEqual } from 'node:util'
import { nameOf, type TreePath } from '../../../system/tree-path.js'
import { isLocked } from '../../locks.js'
import type { Project } from '../../project.js'
import { openWorktree, type OpenWorktree, tryHold } from '../pool/pooled-worktree.js'
import { freeWorktrees } from '../pool/take.js'
import { removePackages } from './copy-packages.js'
import { type CopyRecord, readRecord } from './records.js'
import { pathsOf } from './survey.js'

/** Removes from free worktrees of the same kind each installation that `keeper` has too. */
export function removeSurplusCopies(project: Project, keeper: OpenWorktree): void {
  const others = freeWorktrees(project, keeper.row.kind).filter(
    ({ name }) => name !== keeper.row.name,
  )
  if (others.length === 0 || others.some(({ name }) => isLocked(project, name))) return
  const kept = readRecord(keeper, 'copies') ?? {}
  for (const row of others) {
    const lock = tryHold(project, row)
    try {
      const worktree = lock && row.tree && openWorktree(project, row)
      if (worktree) removeDuplicates(worktree, kept)
    } finally {
      lock?.release()
    }
  }
}

function removeDuplicates(worktree: OpenWorktree, kept: Record<TreePath, CopyRecord>): void {
  const copies = readRecord(worktree, 'copies') ?? {}
  for (const installation of Object.keys(copies) as TreePath[]) {
    if (!isDeepStrictEqual(copies[installation]!.inputs, kept[installation]?.inputs)) continue
    const folders = pathsOf(copies[installation]!.packages).filter(
      (path) => nameOf(path) === nameOf(installation),
    )
    removePackages({ worktree, installation, folders })
  }
}
