// The contents that a snapshot needs in order to be restored.
import type { TreePath } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/files/entry.js'
import type { Entries, Layer } from './layer.js'
import type { Snapshot } from './snapshot.js'

export interface Need {
  oid: string
  path: TreePath
  isStaged?: boolean
}

/** In groups, each with a key by which other snapshots share it. `isNeededBy` decides exactly. */
export function needsOf(snapshot: Snapshot): [key: string, list: () => Need[]][] {
  const { manifest, base } = snapshot
  const listed = (entries: Entries): Need[] =>
    [...entries].flatMap(([path, entry]) =>
      entry && hasContent(entry) ? [{ oid: entry.oid, path }] : [],
    )
  const inLayer = (layer: Layer): Need[] => listed(layer.addTo(new Map()))
  const staged = (): Need[] =>
    snapshot.index.unpinnedBlobs().map(({ oid, path }) => ({ oid, path, isStaged: true }))
  return [
    [base.record.id, () => inLayer(base.layer())],
    ...manifest.layers.map((oid, level): [string, () => Need[]] => [
      oid,
      () => inLayer(snapshot.layers()[level]!),
    ]),
    [snapshot.id, () => listed(snapshot.top)],
    [`${base.record.id} ${manifest.index.delta}`, staged],
  ]
}

/** A lower layer may list what a higher one replaces. */
export function isNeededBy(snapshot: Snapshot, { path, oid, isStaged }: Need): boolean {
  return isStaged || snapshot.get(path)?.oid === oid
}
