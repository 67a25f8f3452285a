// A staged blob is in no commit, so `git gc` may prune it. So a checkpoint saves it, and a
// rollback writes it back.
import { appendFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { IndexEntry, IndexFile } from '../../git/index/index-file.js'
import { copyBlobTo, objectSizes, writeBlobFrom } from '../../git/objects/blobs.js'
import { openObjects } from '../../git/objects/objects.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Hyperion } from '../context.js'
import { LARGEST_WHOLE } from '../store/contents.js'
import { damaged } from '../store/damage.js'
import { namesBlob, type SavedIndex } from '../store/saved-index.js'
import type { Store } from '../store/store.js'
import type { ParentSnapshot } from './parent-snapshot.js'

const BATCH = 64
const SCRATCH_FILE = 'staged-blob' as TreePath

const oidsOf = (entries: IndexEntry[]): string[] => entries.map(({ oid }) => oid)

/** The blobs' transactions are not synced. The checkpoint's own, which follows, syncs them too. */
export async function saveStagedBlobs(
  hyperion: Hyperion,
  { snapshot, indexPaths, isPinned }: ParentSnapshot,
  index: IndexFile,
  owner: number,
): Promise<void> {
  const { repository, store } = hyperion
  const { contents } = store
  const isFirst = snapshot.id === snapshot.base.record.id
  const paths = isFirst ? [...indexPaths, ...snapshot.base.record.staged] : indexPaths
  const entries = paths
    .flatMap((path) => index.stagesOf(path))
    .filter((entry) => namesBlob(entry) && !isPinned(entry.oid, entry.path))
  if (entries.length === 0) return

  const { statCache } = hyperion.worktree()
  const isSavedFromWorktree = ({ path, oid }: IndexEntry): boolean =>
    statCache.get(path)?.oid === oid && contents.putFile(repository.root, path, owner)?.oid === oid
  const onlyInGit = store.unsyncedTransaction(() =>
    entries.filter((entry) => !contents.retain(entry.oid) && !isSavedFromWorktree(entry)),
  )
  const sizes = [...(await objectSizes(repository, oidsOf(onlyInGit)))]
  for (const [oid] of sizes.filter(([, size]) => size > LARGEST_WHOLE)) {
    await withScratchFile(store, async (file) => {
      if (await copyBlobTo(repository, oid, file))
        contents.putFile(dirname(file), SCRATCH_FILE, owner)
    })
  }
  const small = sizes.filter(([, size]) => size <= LARGEST_WHOLE).map(([oid]) => oid)
  while (small.length > 0) {
    const objects = await openObjects(repository)
    const blobs = await Promise.all(
      small.splice(-BATCH).map(async (oid) => [oid, await objects.read(oid)] as const),
    )
    store.unsyncedTransaction(() =>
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
  const entries = index.unpinnedBlobs(paths)
  // An intent to add names the empty blob, without which Git cannot write a tree.
  const hasIntent = index.unpinnedEntries(paths).some(({ intentToAdd }) => intentToAdd)
  if (entries.length === 0 && !hasIntent) return
  const objects = await openObjects(repository)
  if (hasIntent) await objects.write('blob', Buffer.alloc(0))
  const unsaved: IndexEntry[] = []
  for (const entry of entries) {
    const backup = store.contents.get(entry.oid)
    if (!backup || store.contents.condition(entry.oid) !== 'intact') unsaved.push(entry)
    else if (Buffer.isBuffer(backup)) await objects.write('blob', backup)
    else {
      await withScratchFile(store, async (file) => {
        for (const piece of backup.pieces) appendFileSync(file, piece)
        await writeBlobFrom(repository, file)
      })
    }
  }
  const inGit = await objectSizes(repository, oidsOf(unsaved))
  const lost = unsaved.filter(({ oid }) => !inGit.has(oid)).map(({ path }) => pathText(path))
  if (lost.length === 0) return
  const message = `the saved staged content of ${quoteList(lost)} is missing or damaged`
  throw damaged('backup_damaged', message, { paths: lost })
}

/** A large blob passes between Git and the store through a file, which starts empty. */
async function withScratchFile(store: Store, use: (file: string) => Promise<void>): Promise<void> {
  const file = `${store.scratchFolder()}/${SCRATCH_FILE}`
  writeFileSync(file, '', { mode: 0o600 })
  await use(file).finally(() => rmSync(file, { force: true }))
}
