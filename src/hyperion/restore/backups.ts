// Finds the saved bytes of an entry: in memory, in the private store, or in the pinned commit.
import { copyBlobTo, objectSizes } from '../../git/objects/blobs.js'
import { openObjects } from '../../git/objects/objects.js'
import { lazy } from '../../system/lazy.js'
import type { TreePath } from '../../system/tree-path.js'
import { type Change, type Entry, hasContent } from '../../worktree/files/entry.js'
import type { RewriteTarget } from '../../worktree/rewrite/rewrite.js'
import type { Hyperion } from '../context.js'
import type { Backup } from '../store/contents.js'
import type { Wanted } from './wanted-changes.js'

const LARGEST_READ_WHOLE = 8 * 2 ** 20

/** Makes a reader of backups. The caller must check the bytes against their id. */
export function backupReader({
  repository,
  store,
  options,
}: Hyperion): (entry: Entry) => Promise<Backup | undefined> {
  const objects = lazy(() => openObjects(repository))
  // A corrupt object counts as a missing one: the caller names the path that needs it.
  return async ({ oid }) =>
    options.buffer?.get(oid) ??
    store.contents.get(oid) ??
    (await objects()).read(oid).catch(() => undefined)
}

export function rewriteTargetOf(hyperion: Hyperion): RewriteTarget {
  const { store, repository } = hyperion
  const read = backupReader(hyperion)
  let copies = 0
  const content: RewriteTarget['content'] = async (entry) => {
    if (entry.size <= LARGEST_READ_WHOLE || store.contents.get(entry.oid)) return read(entry)
    const file = `${store.scratchFolder()}/blob-${copies++}`
    return (await copyBlobTo(repository, entry.oid, file)) ? { file, isTemporary: true } : undefined
  }
  return { repository, staging: store.folder, aside: store.asideFolder, content }
}

/**
 * The files and the index entries that cannot be restored, because their backups were dropped to
 * keep the store's size limit. `changes` lead from the checkpoint to the worktree.
 */
export async function findDropped(
  { store, repository }: Hyperion,
  { target, versions }: Wanted,
  changes: Change[],
  indexPaths: TreePath[],
): Promise<{ files: Set<TreePath>; staged: Set<TreePath> }> {
  if (!versions && !store.checkpoints.byId(target.id)?.hasDropped)
    return { files: new Set(), staged: new Set() }
  const lost = async (needs: { path: TreePath; oid: string }[]): Promise<Set<TreePath>> => {
    const dropped = needs.filter(({ oid }) => store.contents.isDropped(oid))
    if (dropped.length === 0) return new Set()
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
