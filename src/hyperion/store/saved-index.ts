// A checkpoint's index: the entries in which it differs from its base's.
import { GitMode } from '../../git/objects/entry.js'
import { emptyIndex, type IndexEntry, IndexFile } from '../../git/index/index-file.js'
import { decodeIndex } from '../../git/index/index-format.js'
import { spliceIndex } from '../../git/index/index-splice.js'
import type { TreePath } from '../../system/tree-path.js'
import type { Base } from './base.js'

export function namesBlob({ mode, intentToAdd }: IndexEntry): boolean {
  return !intentToAdd && mode !== GitMode.gitlink && mode !== GitMode.tree
}

export class SavedIndex {
  private readonly paths: Set<TreePath>
  private readonly entries: IndexFile
  private readonly compared = new WeakMap<IndexFile, TreePath[]>()

  /** `delta` is the differing paths in JSON, a newline, and an index that holds their entries. */
  constructor(
    private readonly base: Base,
    delta: Buffer | undefined,
  ) {
    const split = delta?.indexOf('\n') ?? 0
    this.paths = new Set(delta && (JSON.parse(delta.toString('utf8', 0, split)) as TreePath[]))
    this.entries = delta ? new IndexFile(decodeIndex(delta.subarray(split + 1))) : emptyIndex()
  }

  static deltaOf(index: IndexFile, base: Base): Buffer | undefined {
    const paths = index.pathsDifferingFrom(base.index())
    if (paths.length === 0) return undefined
    return Buffer.concat([
      Buffer.from(`${JSON.stringify(paths)}\n`),
      spliceIndex(emptyIndex(), index, paths).bytes,
    ])
  }

  /** The entries whose blobs the pinned commit may lack, of all paths or of some. */
  unpinnedEntries(among?: TreePath[]): IndexEntry[] {
    const unpinned = new Set([...this.base.record.staged, ...this.paths])
    const paths = among?.filter((path) => unpinned.has(path)) ?? [...unpinned]
    return paths.flatMap((path) => this.holderOf(path).stagesOf(path))
  }

  unpinnedBlobs(among?: TreePath[]): IndexEntry[] {
    return this.unpinnedEntries(among).filter(namesBlob)
  }

  /** The index that has this path's entries as they were saved. */
  holderOf(path: TreePath): IndexFile {
    return this.paths.has(path) ? this.entries : this.base.index()
  }

  /** A small index of just these paths, which must be sorted. */
  select(paths: TreePath[]): IndexFile {
    const own = paths.filter((path) => this.paths.has(path))
    const inherited = paths.filter((path) => !this.paths.has(path))
    return spliceIndex(spliceIndex(emptyIndex(), this.base.index(), inherited), this.entries, own)
  }

  /** The paths at which `index` differs from this saved one, sorted. */
  pathsDifferingFrom(index: IndexFile): TreePath[] {
    let differing = this.compared.get(index)
    if (!differing) {
      const suspects = new Set([...index.pathsDifferingFrom(this.base.index()), ...this.paths])
      differing = [...suspects].filter((path) => !index.agreesAt(path, this.holderOf(path))).sort()
      this.compared.set(index, differing)
    }
    return differing
  }
}
