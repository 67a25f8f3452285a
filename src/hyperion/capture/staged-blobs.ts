// A staged blob is in no commit, so `git gc` may prune it. These save it, and write it back.
import { copyBlobTo, objectSizes, writeBlobFrom } from '../../git/objects/blobs.js'
import { GitMode } from '../../git/objects/entry.js'
import type { IndexEntry, IndexFile } from '../../git/index/index-file.js'
import { openObjects } from '../../git/objects/objects.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { ParentSnapshot } from './parent-snapshot.js'
import type { Hyperion } from '../session.js'
import { LARGEST_INLINE } from '../store/contents.js'
import { damaged } from '../store/damage.js'
import type { SavedIndex } from '../store/saved-index.js'

const BATCH = 64

/** The entries of `paths` that name a blob. */
export function blobEntries(
  holderOf: (path: TreePath) => IndexFile,
  paths: TreePath[],
): IndexEntry[] {
  return paths
    .flatMap((path) => holderOf(path).stagesOf(path))
    .filter(
      ({ mode, intentToAdd }) => !intentToAdd && mode !== GitMode.gitlink && mode !== GitMode.tree,
    )
}

/** The checkpoint's own commit, which follows, makes these durable. */
export async function saveStagedBlobs(
  hyperion: Hyperion,
  { snapshot, indexPaths, isPinned }: ParentSnapshot,
  index: IndexFile,
  owner: number,
): Promise<void> {
  const { repository, store } = hyperion
  const { contents, db } = store
  const isFirst = snapshot.id === snapshot.base.record.id
  const paths = isFirst ? [...indexPaths, ...snapshot.base.record.staged] : indexPaths
  const entries = blobEntries(() => index, paths).filter(({ oid, path }) => !isPinned(oid, path))
  if (entries.length === 0) return

  const { statCache } = hyperion.tree()
  const isSavedFromTree = ({ path, oid }: IndexEntry): boolean =>
    statCache.get(path)?.oid === oid && contents.putFile(repository.root, path, owner)?.oid === oid
  const onlyInGit = db.unsyncedTransaction(() =>
    entries.filter((entry) => !contents.retain(entry.oid) && !isSavedFromTree(entry)),
  )
  const sizes = [
    ...(await objectSizes(
      repository,
      onlyInGit.map(({ oid }) => oid),
    )),
  ]
  for (const [oid] of sizes.filter(([, size]) => size > LARGEST_INLINE)) {
    if (await copyBlobTo(repository, oid, contents.draft()))
      contents.adopt(contents.draft(), oid, owner)
  }
  const small = sizes.filter(([, size]) => size <= LARGEST_INLINE).map(([oid]) => oid)
  while (small.length > 0) {
    const objects = await openObjects(repository)
    const blobs = await Promise.all(
      small.splice(-BATCH).map(async (oid) => [oid, await objects.read(oid)] as const),
    )
    db.unsyncedTransaction(() =>
      blobs.map(([oid, bytes]) => bytes && contents.put(oid, bytes, owner)),
    )
  }
}

/** Gives Git back whichever of these paths' saved blobs it has pruned. */
export async function restoreStagedBlobs(
  { repository, store }: Hyperion,
  index: SavedIndex,
  paths: TreePath[],
): Promise<void> {
  // The blobs of all other paths are in the pinned commit.
  const unpinned = new Set(index.stagedPaths())
  const staged = paths.filter((path) => unpinned.has(path))
  const entries = blobEntries((path) => index.holderOf(path), staged)
  // An intent to add names the empty blob, without which Git cannot write a tree.
  const hasIntent = staged.some((path) => index.holderOf(path).find(path)?.intentToAdd)
  if (entries.length === 0 && !hasIntent) return
  const objects = await openObjects(repository)
  if (hasIntent) await objects.write('blob', Buffer.alloc(0))
  const unsaved: IndexEntry[] = []
  for (const entry of entries) {
    const content = store.contents.get(entry.oid)
    if (!content || store.contents.condition(entry.oid) !== 'intact') unsaved.push(entry)
    else if (Buffer.isBuffer(content)) await objects.write('blob', content)
    else await writeBlobFrom(repository, content.file)
  }
  const inGit = await objectSizes(
    repository,
    unsaved.map(({ oid }) => oid),
  )
  const lost = unsaved.filter(({ oid }) => !inGit.has(oid)).map(({ path }) => pathText(path))
  if (lost.length === 0) return
  const message = `the saved staged content of ${quoteList(lost)} is missing or damaged`
  throw damaged('backup_damaged', message, { paths: lost })
}
