// Reads all that a checkpoint needs. What checkpoints share is read once.
import { objectSizes } from '../git/objects/blobs.js'
import { pathText, type TreePath } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import { hasContent } from '../worktree/files/entry.js'
import type { Hyperion } from './session.js'
import { blobEntries } from './capture/staged-blobs.js'
import { damaged } from './store/damage.js'
import type { Entries } from './store/layer.js'
import type { Snapshot } from './store/snapshot.js'

export interface Need {
  oid: string
  path: TreePath
  isStaged?: boolean
}

type Loss = Need & { state: 'missing' | 'damaged' }

/** The contents that a snapshot may need, in groups that other snapshots share by key. */
export function needsOf(
  { store }: Hyperion,
  snapshot: Snapshot,
): [key: string, list: () => Need[]][] {
  const { manifest, base } = snapshot
  const listed = (entries: Entries): Need[] =>
    [...entries].flatMap(([path, entry]) =>
      entry && hasContent(entry) ? [{ oid: entry.oid, path }] : [],
    )
  const staged = (): Need[] => {
    const { index } = snapshot
    const entries = blobEntries((path) => index.holderOf(path), index.stagedPaths())
    return entries.map(({ oid, path }) => ({ oid, path, isStaged: true }))
  }
  return [
    [base.record.id, () => listed(base.layer().addTo(new Map()))],
    ...manifest.layers.map((oid): [string, () => Need[]] => [
      oid,
      () => listed(store.layer(oid).addTo(new Map())),
    ]),
    [
      snapshot.id,
      () => listed(new Map(manifest.entries.map(([path]) => [path, snapshot.get(path) ?? null]))),
    ],
    [`${base.record.id} ${manifest.index.delta}`, staged],
  ]
}

export class Verifier {
  private readonly groups = new Map<string, Loss[]>()
  private readonly states = new Map<string, 'intact' | Loss['state']>()
  private readonly bases = new Set<string>()

  constructor(private readonly hyperion: Hyperion) {}

  /** Throws an error whose code is the reason, unless the snapshot can be restored in full. */
  async verify(snapshot: Snapshot): Promise<void> {
    const losses = await this.lossesOf(snapshot)
    const [first] = losses
    if (!first) return
    const paths = [...new Set(losses.map(({ path }) => pathText(path)))].sort()
    if (losses.every(({ path }) => snapshot.manifest.memoryOnly.includes(path))) {
      throw damaged(
        'memory_only',
        `the backups of ${quoteList(paths)} were only in another process's memory`,
        { paths },
      )
    }
    throw damaged(`backup_${first.state}`, `the backup of ${quoteList(paths)} is ${first.state}`, {
      paths,
    })
  }

  async lossesOf(snapshot: Snapshot): Promise<Loss[]> {
    if (!this.bases.has(snapshot.manifest.base)) snapshot.base.verify()
    this.bases.add(snapshot.manifest.base)
    for (const oid of snapshot.parts()) {
      if (this.states.get(oid) !== 'intact') this.hyperion.store.contents.part(oid)
      this.states.set(oid, 'intact')
    }
    const losses: Loss[][] = []
    for (const [key, list] of needsOf(this.hyperion, snapshot)) {
      if (!this.groups.has(key))
        this.groups.set(key, await this.lossesAmong(list(), key === snapshot.manifest.base))
      losses.push(this.groups.get(key)!)
    }
    // A lower layer may list what a higher one replaces.
    return losses
      .flat()
      .filter(({ path, oid, isStaged }) => isStaged || snapshot.get(path)?.oid === oid)
  }

  private async lossesAmong(needs: Need[], arePinned: boolean): Promise<Loss[]> {
    const { repository, store, options } = this.hyperion
    const unknown = [...new Set(needs.map(({ oid }) => oid))].filter((oid) => !this.states.has(oid))
    const stateInStore = (oid: string): 'intact' | Loss['state'] =>
      options.buffer?.get(oid) ? 'intact' : store.contents.condition(oid)
    for (const oid of unknown) this.states.set(oid, arePinned ? 'missing' : stateInStore(oid))
    const elsewhere = unknown.filter((oid) => this.states.get(oid) === 'missing')
    const inGit = await objectSizes(repository, elsewhere)
    for (const oid of elsewhere) this.states.set(oid, inGit.has(oid) ? 'intact' : stateInStore(oid))
    return needs.flatMap((need) => {
      const state = this.states.get(need.oid)!
      return state === 'intact' ? [] : [{ ...need, state }]
    })
  }
}
