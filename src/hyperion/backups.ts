// Finds the saved bytes of an entry: in memory, in the private store, or in the pinned commit.
import { copyBlobTo } from '../git/blobs.js'
import { openObjects } from '../git/objects.js'
import { lazy } from '../system/package.js'
import { type Change, type Entry, hasContent } from '../worktree/entry.js'
import type { Site } from '../worktree/rewrite.js'
import type { Hyperion } from './session.js'
import type { Content } from './store/contents.js'
import type { Snapshot } from './store/snapshot.js'
import { unlessDamaged } from './store/store.js'

const LARGEST_READ_WHOLE = 8 * 2 ** 20

/** Its answers are unverified. With `spillFolder`, a large blob is streamed to a file there. */
export function backupReader(
  { repository, store, options }: Hyperion,
  spillFolder?: string,
): (entry: Entry) => Promise<Content | undefined> {
  const objects = lazy(() => openObjects(repository))
  let spilled = 0
  return async ({ oid, size }) => {
    const saved = options.buffer?.get(oid) ?? store.contents.get(oid)
    if (saved) return saved
    // A corrupt object counts as a missing one: the caller names the path that needs it.
    if (!spillFolder || size <= LARGEST_READ_WHOLE)
      return (await objects()).read(oid).catch(() => undefined)
    const file = `${spillFolder}/blob-${spilled++}`
    return (await copyBlobTo(repository, oid, file)) ? { file } : undefined
  }
}

export function siteOf(hyperion: Hyperion): Site {
  const { folder } = hyperion.store
  return {
    repository: hyperion.repository,
    staging: folder,
    aside: `${folder}/aside`,
    content: backupReader(hyperion, `${folder}/rewrite`),
  }
}

/** The steps that restore a blob of the checkpoint's pinned commit. */
export function restoringBlobs({ base }: Snapshot, steps: Change[]): Change[] {
  const isBlob = ({ path, after }: Change): boolean =>
    hasContent(after) && base.layer().get(path)?.oid === after.oid
  return unlessDamaged(() => steps.filter(isBlob)) ?? []
}
