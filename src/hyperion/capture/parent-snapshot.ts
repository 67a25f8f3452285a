// Chooses what a new checkpoint is built on: the one before, or a new base.
import { listTree } from '../../git/diff/tree-listing.js'
import type { IndexFile } from '../../git/index/index-file.js'
import { unfetchedIn } from '../../git/objects/blobs.js'
import { GitMode } from '../../git/objects/entry.js'
import { readRef } from '../../git/refs/read.js'
import { setRef } from '../../git/refs/write.js'
import { syncFileSystem } from '../../system/durable.js'
import { newId } from '../../system/ids.js'
import type { TreePath } from '../../system/tree-path.js'
import { type Change, hasContent } from '../../worktree/files/entry.js'
import type { Hyperion } from '../context.js'
import { Base, pinPrefixOf } from '../store/base.js'
import { unlessDamaged } from '../store/damage.js'
import { type Entries, Layer } from '../store/layer.js'
import { Snapshot } from '../store/snapshot.js'

export interface ParentSnapshot {
  /** Each of its contents is in the store or in its base's pinned commit. */
  snapshot: Snapshot
  /** The changes from the snapshot to the worktree. */
  changes: Change[]
  /** The paths at which the index differs from the snapshot's. */
  indexPaths: TreePath[]
  /** Whether the pinned commit is known to hold a content. */
  isPinned(oid: string, path: TreePath): boolean
}

// Above these limits, a new base on HEAD costs less than copying the changes into the store.
const MAX_FILES_COPIED = 256
const MAX_BYTES_COPIED = 8 * 2 ** 20

/** The stat cache must have been refreshed. */
export async function chooseParent(
  hyperion: Hyperion,
  index: IndexFile,
  commit: string | null,
): Promise<ParentSnapshot> {
  const { store, worktree } = hyperion
  const snapshot = unlessDamaged(() => newestSnapshot(hyperion))
  const indexPaths = snapshot && unlessDamaged(() => snapshot.indexChanges(index))
  if (!snapshot || !indexPaths) return newBase(hyperion, index, commit)
  const changes = await worktree().statCache.changesFrom(store.baselineOf(snapshot))

  const { base } = snapshot
  if (base.record.commit !== commit) {
    const bytes = changes.reduce((sum, { after }) => sum + (hasContent(after) ? after.size : 0), 0)
    const isTooMuchToCopy =
      Math.max(changes.length, indexPaths.length) > MAX_FILES_COPIED || bytes > MAX_BYTES_COPIED
    // What a sparse checkout keeps off the disk can only be protected by a pin.
    if (isTooMuchToCopy || indexPaths.some((path) => index.skips(path)))
      return newBase(hyperion, index, commit)
  }
  // The pinned commit still holds the content of a file that was only renamed.
  const displaced = new Set(
    changes.filter(({ after }) => !after).map(({ path }) => base.layer().get(path)?.oid),
  )
  const isPinned = (oid: string, path: TreePath): boolean =>
    displaced.has(oid) || base.layer().get(path)?.oid === oid
  return { snapshot, changes, indexPaths, isPinned }
}

/** The newest snapshot, or undefined if there is none that is whole enough to build on. */
function newestSnapshot({ store, repository }: Hyperion): Snapshot | undefined {
  const row = store.checkpoints.newestActive()
  const baseId = row?.base ?? store.bases.all().at(-1)?.id
  if (!baseId || row?.hasDropped) return undefined
  const snapshot = row
    ? store.snapshotOf(row)
    : store.remember(Snapshot.ofBase(store, store.bases.get(baseId)))
  const { pin, commit } = snapshot.base.record
  if (!snapshot.base.isOnDisk() || (pin && readRef(repository, pin) !== commit)) return undefined
  // Reading every part now finds damage, which then leads to a new base and is not inherited.
  const { rules, index } = snapshot.manifest
  snapshot.base.layer()
  snapshot.base.index()
  snapshot.layers()
  if (rules) store.coverageOf(snapshot)
  store.savedIndex(snapshot.base, index.delta)
  return snapshot
}

async function newBase(
  hyperion: Hyperion,
  index: IndexFile,
  commit: string | null,
): Promise<ParentSnapshot> {
  const { store, repository } = hyperion
  const pin = commit && pinPrefixOf(repository) + commit
  const pinned = new Set<string>()
  if (commit && pin) {
    for (const { oid } of (await listTree(repository, commit)).values()) pinned.add(oid)
    await setRef(repository, pin, commit)
    // Git does not sync the loose objects of a commit, and from here on they are backups.
    syncFileSystem(repository.commonDir)
  }

  const unfetched = commit ? await unfetchedIn(repository, commit) : new Set()
  const isPinned = (oid: string): boolean => pinned.has(oid) && !unfetched.has(oid)

  const held: Entries = new Map()
  const changes: Change[] = []
  let files = 0
  hyperion.worktree().statCache.forEach((path, after) => {
    if (after.kind !== 'directory' && !isPinned(after.oid))
      return changes.push({ path, before: undefined, after })
    held.set(path, after)
    if (after.kind !== 'directory') files++
  })
  const staged = new Set<TreePath>()
  for (const { path, oid, mode } of index.entries()) {
    if (!pinned.has(oid) && mode !== GitMode.gitlink && mode !== GitMode.tree) staged.add(path)
  }
  const record = { id: newId('base_'), commit, pin, files, staged: [...staged] }
  const base = Base.write(store.bases.folder, record, {
    layer: Layer.of(held).bytes,
    index: index.bytes,
  })
  return { snapshot: Snapshot.ofBase(store, base), changes, indexPaths: [], isPinned }
}
