// What is known of each covered path of a tree, and how that differs from a baseline.
import { byPath, childOf, nameOf, parentOf, type TreePath } from '../../system/tree-path.js'
import type { Change, Entry } from '../files/entry.js'
import type { Seen } from '../files/read-entry.js'

export interface Listing {
  readonly covered: Map<string, Seen>
  /** The other names in the directory. */
  uncovered: Set<string> | undefined
  /** The directory's ctime when these names were read; 0 if they must be read again. */
  listedAt: number
}

/** A stored state of the tree, to compare the ledger with. */
export interface Baseline {
  id: string
  same(stored: Entry | undefined, seen: Entry | undefined): boolean
  entries(): Promise<Map<TreePath, Entry>>
  /** Its entries wherever it may differ from the baseline `id`; undefined if it cannot tell. */
  entriesDifferingFrom(id: string): Promise<Map<TreePath, Entry | undefined> | undefined>
}

/** For each path that may differ from the baseline, the baseline's entry. */
export interface Drift {
  baseline: string
  stored: Map<TreePath, Entry | undefined>
}

export class StatCache {
  readonly directories = new Map<TreePath, Listing>()
  /** The directories that have uncovered names. */
  readonly partlyCovered = new Set<TreePath>()
  /** Those that are new or have lost a name since `emptyDirectories` last looked. */
  private readonly mayBeEmpty = new Set<TreePath>()
  drift: Drift | undefined
  /** Entries read, and directories judged anew, since the ledger was last saved. */
  unsaved = 0

  get(path: TreePath): Seen | undefined {
    return this.directories.get(parentOf(path))?.covered.get(nameOf(path))
  }

  /** The path's directory must be listed. */
  set(path: TreePath, seen: Seen | undefined): void {
    const covered = this.directories.get(parentOf(path))?.covered
    if (!covered) return
    const name = nameOf(path)
    if (this.drift && !this.drift.stored.has(path)) this.drift.stored.set(path, covered.get(name))
    if (seen) covered.set(name, seen)
    else if (covered.delete(name) && covered.size === 0) this.mayBeEmpty.add(parentOf(path))
    this.unsaved++
  }

  /** A directory's listing, which starts empty. */
  listingOf(directory: TreePath): Listing {
    let listing = this.directories.get(directory)
    if (!listing) {
      listing = { covered: new Map(), uncovered: undefined, listedAt: 0 }
      this.directories.set(directory, listing)
      this.mayBeEmpty.add(directory)
    }
    return listing
  }

  dropListing(directory: TreePath): void {
    this.directories.delete(directory)
    this.partlyCovered.delete(directory)
    this.mayBeEmpty.delete(directory)
  }

  doubtListing(directory: TreePath): void {
    const listing = this.directories.get(directory)
    if (listing) listing.listedAt = 0
  }

  setUncovered(directory: TreePath, name: string, isUncovered: boolean): void {
    const listing = this.directories.get(directory)!
    if (isUncovered) {
      ;(listing.uncovered ??= new Set()).add(name)
      this.partlyCovered.add(directory)
    } else if (listing.uncovered?.delete(name) && listing.uncovered.size === 0) {
      listing.uncovered = undefined
      this.partlyCovered.delete(directory)
      this.mayBeEmpty.add(directory)
    }
  }

  forEach(visit: (path: TreePath, seen: Seen) => void): void {
    for (const [directory, { covered }] of this.directories) {
      for (const [name, seen] of covered) visit(childOf(directory, name), seen)
    }
  }

  /** The number of covered paths. */
  size(): number {
    let size = 0
    for (const { covered } of this.directories.values()) size += covered.size
    return size
  }

  uncoveredPaths(): TreePath[] {
    return [...this.partlyCovered].flatMap((directory) =>
      [...this.directories.get(directory)!.uncovered!].map((name) => childOf(directory, name)),
    )
  }

  emptyDirectories(): TreePath[] {
    for (const directory of this.mayBeEmpty) {
      const listing = this.directories.get(directory)
      const isEmpty = directory && listing?.covered.size === 0 && !listing.uncovered
      if (!isEmpty) this.mayBeEmpty.delete(directory)
    }
    return [...this.mayBeEmpty]
  }

  /** From the baseline to the tree, in path order. Only the first call looks at every path. */
  async changesFrom(baseline: Baseline): Promise<Change[]> {
    const stored = await this.moveDriftTo(baseline)
    const changes: Change[] = []
    for (const [path, before] of stored) {
      const after = this.get(path)
      if (baseline.same(before, after)) stored.delete(path)
      else changes.push({ path, before, after })
    }
    return changes.sort(byPath)
  }

  /** Declares that the baseline `id` is the tree as it is now, but for `exceptions`. */
  matches(id: string, exceptions = new Map<TreePath, Entry | undefined>()): void {
    this.drift = { baseline: id, stored: exceptions }
  }

  private async moveDriftTo(baseline: Baseline): Promise<Drift['stored']> {
    const { drift } = this
    if (drift?.baseline === baseline.id) return drift.stored
    const differing = drift && (await baseline.entriesDifferingFrom(drift.baseline))
    const stored: Drift['stored'] = differing ? drift.stored : await baseline.entries()
    if (differing) for (const [path, entry] of differing) stored.set(path, entry)
    else this.forEach((path) => stored.has(path) || stored.set(path, undefined))
    this.unsaved += differing?.size ?? stored.size
    this.drift = { baseline: baseline.id, stored }
    return stored
  }
}
