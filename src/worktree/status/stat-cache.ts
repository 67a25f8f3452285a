// Like Git's index: each covered path's entry and stat data. It also tracks which paths may differ
// from one baseline (a checkpoint or a Git tree), so that comparing with it costs only what
// changed.
import { byPath, childOf, nameOf, parentOf, type TreePath } from '../../system/tree-path.js'
import type { Change, Entry } from '../files/entry.js'
import type { StatEntry } from '../files/read-entry.js'

/** The names in one directory. */
export interface Listing {
  readonly covered: Map<string, StatEntry>
  /** The other names in the directory. */
  uncovered: Set<string> | undefined
  /** The directory's ctime when these names were read; 0 if they must be read again. */
  listedAt: number
}

/** A stored state of the worktree, such as a checkpoint, to compare the stat cache with. */
export interface Baseline {
  id: string
  same(stored: Entry | undefined, cached: Entry | undefined): boolean
  entries(): Promise<Map<TreePath, Entry>>
  /** This baseline's entries where it may differ from the baseline `id`; undefined if unknown. */
  entriesDifferingFrom(id: string): Promise<Map<TreePath, Entry | undefined> | undefined>
}

/** For each path that may differ from the baseline, the baseline's entry. */
export interface BaselineDiff {
  baseline: string
  stored: Map<TreePath, Entry | undefined>
}

export class StatCache {
  readonly directories = new Map<TreePath, Listing>()
  /** The directories that have uncovered names. */
  readonly partlyCovered = new Set<TreePath>()
  /** The paths whose entries are of the kind `unreadable`. */
  readonly unreadable = new Set<TreePath>()
  /** Directories that were empty at the last `emptyDirectories`, or may have become so since. */
  private readonly mayBeEmpty = new Set<TreePath>()
  baselineDiff: BaselineDiff | undefined
  /** How many entries and directories were updated since the stat cache was last saved. */
  unsaved = 0

  get(path: TreePath): StatEntry | undefined {
    return this.directories.get(parentOf(path))?.covered.get(nameOf(path))
  }

  /** Sets or removes a path's entry. Does nothing if its directory has no listing. */
  set(path: TreePath, cached: StatEntry | undefined): void {
    const covered = this.directories.get(parentOf(path))?.covered
    if (!covered) return
    const name = nameOf(path)
    if (this.baselineDiff && !this.baselineDiff.stored.has(path))
      this.baselineDiff.stored.set(path, covered.get(name))
    if (cached) covered.set(name, cached)
    else if (covered.delete(name) && covered.size === 0) this.mayBeEmpty.add(parentOf(path))
    if (cached?.kind === 'unreadable') this.unreadable.add(path)
    else this.unreadable.delete(path)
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

  invalidateListing(directory: TreePath): void {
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

  forEach(visit: (path: TreePath, cached: StatEntry) => void): void {
    for (const [directory, { covered }] of this.directories) {
      for (const [name, cached] of covered) visit(childOf(directory, name), cached)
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

  /** The changes since `baseline`, in path order. Only the first call compares every path. */
  async changesFrom(baseline: Baseline): Promise<Change[]> {
    const stored = await this.switchBaseline(baseline)
    const changes: Change[] = []
    for (const [path, before] of stored) {
      const after = this.get(path)
      if (baseline.same(before, after)) stored.delete(path)
      else changes.push({ path, before, after })
    }
    return changes.sort(byPath)
  }

  /** Declares that the baseline `id` is the worktree as it is now, but for `exceptions`. */
  setBaseline(id: string, exceptions = new Map<TreePath, Entry | undefined>()): void {
    this.baselineDiff = { baseline: id, stored: exceptions }
  }

  private async switchBaseline(baseline: Baseline): Promise<BaselineDiff['stored']> {
    const { baselineDiff } = this
    if (baselineDiff?.baseline === baseline.id) return baselineDiff.stored
    const differing = baselineDiff && (await baseline.entriesDifferingFrom(baselineDiff.baseline))
    const stored: BaselineDiff['stored'] = differing
      ? baselineDiff.stored
      : await baseline.entries()
    if (differing) for (const [path, entry] of differing) stored.set(path, entry)
    else this.forEach((path) => stored.has(path) || stored.set(path, undefined))
    this.unsaved += differing?.size ?? stored.size
    this.baselineDiff = { baseline: baseline.id, stored }
    return stored
  }
}
