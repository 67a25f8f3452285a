// One pass that brings the ledger up to date, at single paths or below whole directories.
import { readdirSync, type Stats } from 'node:fs'
import { unlessAbsent } from '../../system/errors.js'
import { childOf, nameOf, onDisk, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import type { Coverage } from '../ignore/coverage.js'
import { sameEntry } from '../files/entry.js'
import type { StatCache, Listing } from './stat-cache.js'
import { isRuleName } from './live-rules.js'
import { kindOf, seenAs, seenAsOversize, statPath, stillAsSeen } from '../files/read-entry.js'
import type { ChangeSource } from '../sources/source.js'
import type { Untouched } from './stat-many.js'

export interface WalkContext {
  root: string
  statCache: StatCache
  coverage: Coverage
  source: ChangeSource
  /** The file system's time when the pass began. */
  clock: number
  /** Files with several hard links, which can change with no event. */
  linked: Set<TreePath>

  /** What has been found already, and need not be looked at again. */
  untouched?: Untouched
  /** Told of a directory whose rules may have changed. Returns whether the coverage did. */
  noticeRules(directory: TreePath): boolean
}

/** How much of what the ledger says is in doubt. */
export enum Invalidation {
  /** Stat data shows what changed. */
  stat,
  /** An event named the path: read it, whatever its stat data says. */
  content,
  /** The rules changed: judge every name again. */
  coverage,
}

export class Walk {
  /** Files whose content the caller must read and enter. */
  readonly unread = new Map<TreePath, Stats>()
  readonly oversize: TreePath[] = []
  /** Inodes that have gained a link. Their other names have had no event. */
  readonly newlyLinked = new Set<number>()
  private readonly visited = new Set<TreePath>()

  constructor(private readonly context: WalkContext) {}

  /** Looks at a path and all below it, unless this pass has been through its directory. */
  examine(path: TreePath, doubt: Invalidation): void {
    const { statCache, root } = this.context
    if (path === ROOT) return this.enter(ROOT, statPath(root, ROOT)!, doubt)
    const parent = parentOf(path)
    const listing = statCache.directories.get(parent)
    if (!listing) return
    if (
      doubt === Invalidation.content &&
      this.visited.has(parent) &&
      statCache.directories.has(path)
    )
      return
    if (isRuleName(nameOf(path)) && this.context.noticeRules(parent)) {
      return this.examine(parent, Invalidation.coverage)
    }
    this.examineName(parent, listing, nameOf(path), doubt)
  }

  /** Enters the names that have come and gone, where an event's spelling cannot be trusted. */
  relist(directory: TreePath): string[] {
    const { statCache, root } = this.context
    const listing = statCache.directories.get(directory)
    if (!listing) return []
    const names = unlessAbsent(() => readdirSync(onDisk(root, directory), 'latin1')) ?? []
    if (listing.covered.size > 0 || listing.uncovered) {
      const present = new Set(names)
      for (const name of [...listing.covered.keys(), ...(listing.uncovered ?? [])]) {
        if (present.has(name)) continue
        this.drop(childOf(directory, name))
        statCache.setUncovered(directory, name, false)
      }
    }
    return names
  }

  private examineName(parent: TreePath, listing: Listing, name: string, doubt: Invalidation): void {
    const { statCache, coverage, root, clock, linked, untouched } = this.context
    const known = listing.covered.get(name)
    if (known && doubt === Invalidation.stat && untouched?.(known)) return
    const path = childOf(parent, name)
    const stats = statPath(root, path)
    if (stats && stats.nlink > 1 && stats.isFile() && !linked.has(path)) {
      if (known?.ino !== stats.ino) this.newlyLinked.add(stats.ino)
      if (known) linked.add(path)
    }
    if (stats && doubt === Invalidation.stat && stillAsSeen(known, stats)) return

    const kind = stats && kindOf(path, stats)
    const isDirectory = kind === 'directory'
    const judged =
      known && doubt !== Invalidation.coverage && isDirectory === (known.kind === 'directory')
    if (!stats || !kind || kind === 'special' || !(judged || coverage.covers(path, isDirectory))) {
      this.drop(path)
      return statCache.setUncovered(parent, name, stats !== undefined)
    }
    statCache.setUncovered(parent, name, false)
    if (known?.kind === 'directory' && !isDirectory) this.drop(path)

    if (isDirectory || kind === 'gitdir') {
      const seen = seenAs(kind, '', stats)
      this.unread.delete(path)
      // Directories made in one tick share a ctime, so one can pass for another that it replaced.
      const isAnother = known?.ino !== seen.ino
      if (isAnother) statCache.doubtListing(path)
      if (isAnother || !sameEntry(known, seen)) statCache.set(path, seen)
      if (isDirectory)
        this.enter(path, stats, doubt === Invalidation.coverage ? doubt : Invalidation.stat)
      return
    }
    if (stats.nlink > 1) linked.add(path)
    else linked.delete(path)
    if (
      kind === 'file' &&
      stats.size > coverage.settings.maxFileSize &&
      !coverage.forced.has(path)
    ) {
      this.oversize.push(path)
      this.unread.delete(path)
      statCache.set(path, seenAsOversize(stats, clock))
    } else if (
      doubt === Invalidation.content ||
      !stillAsSeen(known, stats) ||
      known.kind !== kind
    ) {
      this.unread.set(path, stats)
    }
  }

  private enter(directory: TreePath, stats: Stats, doubt: Invalidation): void {
    const { statCache, coverage, source, root, clock } = this.context
    this.visited.add(directory)
    // Watch first, then look: nothing can fall between the two.
    const isNewlyWatched = source.watch?.(directory, stats.dev)
    const changedAt = (isNewlyWatched ? statPath(root, directory) : stats)?.ctimeMs ?? 0

    const listing = statCache.listingOf(directory)
    const hasSameNames =
      doubt !== Invalidation.coverage && changedAt > 0 && listing.listedAt === changedAt
    let names: Iterable<string> = hasSameNames ? listing.covered.keys() : this.relist(directory)
    const hasRules = hasSameNames
      ? ['.gitignore', '.git'].some(
          (name) => listing.covered.has(name) || listing.uncovered?.has(name),
        )
      : [...names].some(isRuleName)
    const hadRules = coverage.ignoreFiles.has(directory) || coverage.repositories.has(directory)
    if ((hasRules || hadRules || directory === ROOT) && this.context.noticeRules(directory)) {
      doubt = Invalidation.coverage
      if (hasSameNames) names = this.relist(directory)
    }
    if (doubt === Invalidation.coverage) statCache.unsaved++
    for (const name of names) this.examineName(directory, listing, name, doubt)
    listing.listedAt = changedAt < clock ? changedAt : 0
  }

  private drop(path: TreePath): void {
    const { statCache, coverage, source, linked } = this.context
    const listing = statCache.directories.get(path)
    if (listing) {
      for (const name of listing.covered.keys()) this.drop(childOf(path, name))
      statCache.dropListing(path)
      source.unwatch?.(path)
      if (coverage.ignoreFiles.has(path) || coverage.repositories.has(path))
        this.context.noticeRules(path)
    }
    if (statCache.get(path)) statCache.set(path, undefined)
    linked.delete(path)
    this.unread.delete(path)
  }
}
