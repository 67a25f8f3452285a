import { objectSizes } from '../../git/objects/blobs.js'
import type { TreePath } from '../../system/tree-path.js'
import { type Change, hasContent } from '../../worktree/files/entry.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'

/**
 * The files and the index entries that cannot be restored, because their backups were dropped to
 * keep the store's size limit. `changes` lead from the checkpoint to the tree.
 */
export async function findDropped(
  { store, repository }: Hyperion,
  target: Snapshot,
  changes: Change[],
  indexPaths: TreePath[],
): Promise<{ files: Set<TreePath>; staged: Set<TreePath> }> {
  if (!store.checkpoints.byId(target.id)?.hasDropped) return { files: new Set(), staged: new Set() }
  const lost = async (needs: { path: TreePath; oid: string }[]): Promise<Set<TreePath>> => {
    const dropped = needs.filter(({ oid }) => store.contents.isDropped(oid))
    // Git has a version that was staged or committed, until it prunes it.
    const inGit = await objectSizes(
      repository,
      dropped.map(({ oid }) => oid),
    )
    return new Set(dropped.filter(({ oid }) => !inGit.has(oid)).map(({ path }) => path))
  }
  const files = changes.flatMap(({ path, before }) =>
    hasContent(before) ? [{ ...before, path }] : [],
  )
  return { files: await lost(files), staged: await lost(target.index.unpinnedBlobs(indexPaths)) }
}
