// Finds the saved bytes of an entry: in memory, in the private store, or in the pinned commit.
import { copyBlobTo } from '../git/blobs.js'
import { openObjects } from '../git/objects.js'
import { lazy } from '../system/package.js'
import { type Change, type Entry, hasContent } from '../worktree/entry.js'
import type { Site } from '../worktree/rewrite.js'
import type { Hyperion } from './session.js'
import { type Content, LARGEST_INLINE } from './store/contents.js'

const LARGEST_READ_WHOLE = 8 * 2 ** 20
const MOST_READ_EARLY = 32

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

/** libgit2's threads start on the first of `steps` at once, while this one checks the plan. */
export function siteOf(hyperion: Hyperion, steps: Change[] = []): Site {
  const { folder } = hyperion.store
  const read = backupReader(hyperion, `${folder}/rewrite`)
  const early = new Map<Entry, ReturnType<typeof read>>()
  for (const { after } of steps.slice(0, MOST_READ_EARLY)) {
    if (hasContent(after) && after.size <= LARGEST_INLINE) early.set(after, read(after))
  }
  // A rewrite that is refused never asks for them.
  void Promise.allSettled(early.values())
  return {
    repository: hyperion.repository,
    staging: folder,
    aside: `${folder}/aside`,
    content: (entry) => early.get(entry) ?? read(entry),
  }
}
