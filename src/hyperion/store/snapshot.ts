// A snapshot is the content of one checkpoint, as a stack: a base, shared layers of changes, and a
// few entries in the manifest, the checkpoint's own record. When those outgrow the manifest they
// become a layer, merged with any below that are not much larger. The stack thus stays shallow.
import type { IndexFile } from '../../git/index/index-file.js'
import type { Head } from '../../git/refs/read.js'
import type { Operation } from '../../git/repository/operation.js'
import { lazy } from '../../system/lazy.js'
import { byPath, type TreePath } from '../../system/tree-path.js'
import {
  type Change,
  type Entry,
  hasContent,
  type Kind,
  sameEntry,
  withoutHidden,
} from '../../worktree/files/entry.js'
import type { Base } from './base.js'
import { type Entries, Layer } from './layer.js'
import type { SavedIndex } from './saved-index.js'

export const MANIFEST_VERSION = 1

type Row = [path: TreePath] | [path: TreePath, kind: Kind, mode: number, oid: string, size: number]

export interface Manifest {
  version: number
  checkpointId: string
  base: string
  /** The layers' ids in the store, lowest layer first. */
  layers: string[]
  entries: Row[]
  /** The Coverage in force, by its id in the store. */
  rules: string | null
  /** `checksum` is the real index's; `delta` is an id in the store. */
  index: { checksum: string; delta: string | null }
  head: Head
  operation: Operation | null
  /** The commit that the operation was bringing in. */
  applying: string | null
  files: number
  oversize: TreePath[]
  /** Paths whose backups only the process that made the checkpoint has. */
  memoryOnly: TreePath[]
  /** Files that were being overwritten while they were saved. A database goes by its main file. */
  torn?: TreePath[]
  /** The folders of installed packages that were at the top of the worktree. */
  installs?: string[]
  /** For what a rollback saved without a scan: the file system's time when it asked the watcher. */
  unscannedAt?: number
}

/** Loads what manifests name by id. */
interface SharedParts {
  layer(oid: string): Layer
  savedIndex(base: Base, delta: string | null): SavedIndex
}

const MAX_MANIFEST_ENTRIES = 64
const MERGE_RATIO = 4

export class Snapshot {
  readonly top: Entries
  readonly layers = lazy(() => this.manifest.layers.map((oid) => this.store.layer(oid)))

  constructor(
    private readonly store: SharedParts,
    readonly base: Base,
    readonly manifest: Manifest,
  ) {
    this.top = new Map(
      manifest.entries.map(([path, kind, mode, oid, size]) => [
        path,
        kind ? { kind, mode: mode!, oid: oid!, size: size! } : null,
      ]),
    )
  }

  /** The base alone, for a first checkpoint to build on. */
  static ofBase(store: SharedParts, base: Base): Snapshot {
    return new Snapshot(store, base, {
      version: MANIFEST_VERSION,
      checkpointId: base.record.id,
      base: base.record.id,
      layers: [],
      entries: [],
      rules: null,
      index: { checksum: '', delta: null },
      head: { ref: null, commit: base.record.commit },
      operation: null,
      applying: null,
      files: base.record.files,
      oversize: [],
      memoryOnly: [],
    })
  }

  get id(): string {
    return this.manifest.checkpointId
  }

  get index(): SavedIndex {
    return this.store.savedIndex(this.base, this.manifest.index.delta)
  }

  /** The paths at which `index` differs from the saved one, in order. */
  indexChanges(index: IndexFile): TreePath[] {
    return index.checksum === this.manifest.index.checksum
      ? []
      : this.index.pathsDifferingFrom(index)
  }

  /** The ids under which the store holds the manifest's layers, rules and index delta. */
  parts(): string[] {
    const { layers, rules, index } = this.manifest
    return [...layers, rules, index.delta].filter((oid) => oid !== null)
  }

  get(path: TreePath): Entry | undefined {
    const entry = this.top.get(path)
    return (entry === undefined ? this.below(path) : entry) ?? undefined
  }

  entries(): Map<TreePath, Entry> {
    const all: Entries = new Map()
    for (const layer of [this.base.layer(), ...this.layers()]) layer.addTo(all)
    for (const [path, entry] of this.top) all.set(path, entry)
    for (const [path, entry] of all) if (!entry) all.delete(path)
    return all as Map<TreePath, Entry>
  }

  /** The paths at which the two may differ. Undefined if they share no base. */
  pathsApartFrom(other: Snapshot): Set<TreePath> | undefined {
    if (this.manifest.base !== other.manifest.base) return undefined
    const [mine, theirs] = [this.manifest.layers, other.manifest.layers]
    let shared = 0
    while (shared < mine.length && mine[shared] === theirs[shared]) shared++
    const apart = [...this.layers().slice(shared), ...other.layers().slice(shared)]
    const paths = new Set(apart.flatMap((layer) => layer.paths()))
    for (const path of [...this.top.keys(), ...other.top.keys()])
      if (!sameEntry(this.get(path), other.get(path))) paths.add(path)
    return paths
  }

  changesTo(other: Snapshot): Change[] {
    const paths =
      this.pathsApartFrom(other) ?? new Set([...this.entries().keys(), ...other.entries().keys()])
    const changes = [...paths]
      .map((path) => ({ path, before: this.get(path), after: other.get(path) }))
      .filter(({ before, after }) => !sameEntry(before, after))
    return withoutHidden(changes).sort(byPath)
  }

  /** The stack with `changes` laid on it. `save` stores a new layer and returns its id. */
  stackWith(
    changes: Change[],
    save: (layer: Layer) => string,
  ): Pick<Manifest, 'layers' | 'entries'> {
    let top: Entries = new Map(this.top)
    for (const { path, after } of changes) {
      if (this.top.has(path) && sameEntry(after, this.below(path) ?? undefined)) top.delete(path)
      else top.set(path, after ?? null)
    }
    const layers = [...this.manifest.layers]
    if (top.size <= MAX_MANIFEST_ENTRIES) {
      const rowOf = ([path, entry]: [TreePath, Entry | null]): Row =>
        entry ? [path, entry.kind, entry.mode, entry.oid, entry.size] : [path]
      return { layers, entries: [...top].map(rowOf) }
    }
    for (const layer of this.layers().toReversed()) {
      if (layer.count > MERGE_RATIO * top.size) break
      top = new Map([...layer.addTo(new Map()), ...top])
      layers.pop()
    }
    return { layers: [...layers, save(Layer.of(top))], entries: [] }
  }

  private below(path: TreePath): Entry | null | undefined {
    const layers = this.layers()
    for (let level = layers.length - 1; level >= 0; level--) {
      const entry = layers[level]!.get(path)
      if (entry !== undefined) return entry
    }
    return this.base.layer().get(path)
  }
}

/** A content that a snapshot needs in order to be restored. */
export interface Need {
  oid: string
  path: TreePath
  isStaged?: boolean
}

/** A snapshot's needs, in groups whose keys other snapshots share. Filter by `isNeededBy`. */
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
