// Finds the saved bytes of an entry: in memory, in the private store, or in the pinned commit.
import { copyBlobTo } from '../../git/objects/blobs.js'
import { openObjects } from '../../git/objects/objects.js'
import { lazy } from '../../system/lazy.js'
import type { Entry } from '../../worktree/files/entry.js'
import type { RewriteTarget } from '../../worktree/rewrite/rewrite.js'
import type { Hyperion } from '../session.js'
import type { Content } from '../store/contents.js'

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

export function rewriteTargetOf(hyperion: Hyperion): RewriteTarget {
  const { folder } = hyperion.store
  return {
    repository: hyperion.repository,
    staging: folder,
    aside: `${folder}/aside`,
    content: backupReader(hyperion, `${folder}/rewrite`),
  }
}
