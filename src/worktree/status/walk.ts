// One pass that brings the stat cache up to date, at single paths or below whole directories.
import { accessSync, constants, readdirSync, type Stats } from 'node:fs'
import { unlessAbsent } from '../../system/errors.js'
import { childOf, nameOf, onDisk, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import { sameEntry } from '../files/entry.js'
import { precomposeListing } from '../files/precompose.js'
import {
  kindOf,
  oversizeEntry,
  type StatEntry,
  statPath,
  matchesStat,
  unreadableEntry,
  withStat,
} from '../files/read-entry.js'
import { type ReadProblem, readProblemOf, unlessUnreadable } from '../files/unreadable.js'
import type { Coverage } from '../ignore/coverage.js'
import type { ChangeSource } from '../sources/source.js'
import { isRuleName } from './ignore-rules-on-disk.js'
import type { Listing, StatCache } from './stat-cache.js'
import type { UnchangedTest } from './threads.js'

interface WalkContext {
  root: string
  statCache: StatCache
  coverage: Coverage
  source: ChangeSource
  /** The file system's time when the pass began. */
  clock: number
  /** Files with several hard links, which can change with no event. */
  linked: Set<TreePath>
  /** Tells which files a parallel scan has just found unchanged, and so need no second stat. */
  untouched?: UnchangedTest
  /** Called when a directory's ignore rules may have changed. Returns whether the coverage did. */
  onRulesChanged(directory: TreePath): boolean
}

/** How much of what the stat cache says of a path has to be checked again. */
export enum Invalidation {
  /** Compare the stat data, and read the path only if that differs. */
  stat,
  /** An event named the path: read it, whatever its stat data says. */
  content,
  /** The ignore rules changed: decide again whether each name is covered. */
  coverage,
}

/** Deeper directories are taken for a runaway's work. Walking them could overflow the stack. */
const MAX_DEPTH = 256
const OPEN_TO_ALL = 0o555

export class Walk {
  /** Files that the caller must hash and put in the stat cache. */
  readonly unread = new Map<TreePath, Stats>()
  readonly oversize: TreePath[] = []
  /** Inodes that have gained a link. Their other names have had no event. */
  readonly newlyLinked = new Set<number>()
  private readonly visited = new Set<TreePath>()

  constructor(private readonly context: WalkContext) {}

  /** Updates a path and all below it. A directory that this pass has walked is not walked again. */
  examine(path: TreePath, level: Invalidation): void {
    const { statCache, root } = this.context
    if (path === ROOT) return this.examineDirectory(ROOT, statPath(root, ROOT)!, level)
    const parent = parentOf(path)
    const listing = statCache.directories.get(parent)
    if (!listing) return
    if (
      level === Invalidation.content &&
      this.visited.has(parent) &&
      statCache.directories.has(path)
    )
      return
    if (isRuleName(nameOf(path)) && this.context.onRulesChanged(parent)) {
      return this.examine(parent, Invalidation.coverage)
    }
    this.examineName(parent, listing, nameOf(path), level)
  }

  /** Returns a directory's names as Git would read them, and drops cached names that are gone. */
  relist(directory: TreePath): string[] {
    const { statCache, coverage, root } = this.context
    const listing = statCache.directories.get(directory)
    if (!listing) return []
    let names = unlessAbsent(() => readdirSync(onDisk(root, directory), 'latin1')) ?? []
    if (coverage.settings.precomposes) names = precomposeListing(root, directory, names)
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

  private examineName(parent: TreePath, listing: Listing, name: string, level: Invalidation): void {
    try {
      this.updateName(parent, listing, name, level)
    } catch (error) {
      this.markUnreadable(childOf(parent, name), readProblemOf(error))
    }
  }

  private updateName(parent: TreePath, listing: Listing, name: string, level: Invalidation): void {
    const { statCache, coverage, root, clock, linked, untouched } = this.context
    const cached = listing.covered.get(name)
    if (cached && level === Invalidation.stat && untouched?.(cached)) return
    const path = childOf(parent, name)
    const stats = statPath(root, path)
    if (stats && stats.nlink > 1 && stats.isFile() && !linked.has(path)) {
      if (cached?.ino !== stats.ino) this.newlyLinked.add(stats.ino)
      if (cached) linked.add(path)
    }
    if (stats && level === Invalidation.stat && matchesStat(cached, stats)) return

    const kind = stats && kindOf(path, stats)
    const isDirectory = kind === 'directory'
    const isKnown = cached && cached.kind !== 'unreadable' && level !== Invalidation.coverage
    const wasCovered = isKnown && isDirectory === (cached.kind === 'directory')
    const isCovered =
      kind && kind !== 'special' && (wasCovered || coverage.covers(path, isDirectory))
    if (!stats || !isCovered) {
      this.drop(path)
      return statCache.setUncovered(parent, name, stats !== undefined)
    }
    statCache.setUncovered(parent, name, false)
    if (cached?.kind === 'directory' && !isDirectory) this.drop(path)

    if (isDirectory && path.length > MAX_DEPTH && path.split('/').length > MAX_DEPTH)
      return this.markUnreadable(path, 'too_deep')
    if (isDirectory || kind === 'gitdir') {
      const entry = withStat(kind, '', stats)
      this.unread.delete(path)
      // Directories made in one clock tick share a ctime, so only the inode shows a replacement.
      const isReplaced = cached?.ino !== entry.ino
      if (isReplaced) statCache.invalidateListing(path)
      if (isReplaced || !sameEntry(cached, entry)) statCache.set(path, entry)
      const below = level === Invalidation.coverage ? level : Invalidation.stat
      if (isDirectory) this.examineDirectory(path, stats, below)
      return
    }
    if (stats.nlink > 1) linked.add(path)
    else linked.delete(path)
    const isLarge = kind === 'file' && stats.size > coverage.settings.maxFileSize
    if (isLarge && !coverage.forced.has(path)) {
      this.oversize.push(path)
      this.unread.delete(path)
      statCache.set(path, oversizeEntry(stats, clock))
    } else if (
      level === Invalidation.content ||
      !matchesStat(cached, stats) ||
      cached.kind !== kind
    ) {
      this.unread.set(path, stats)
    }
  }

  private examineDirectory(directory: TreePath, stats: Stats, level: Invalidation): void {
    const { statCache, coverage, source, root, clock } = this.context
    // This shows a directory that can be listed but not entered, and spares the watcher a failure.
    if ((stats.mode & OPEN_TO_ALL) !== OPEN_TO_ALL)
      unlessAbsent(() => accessSync(onDisk(root, directory), constants.R_OK | constants.X_OK))
    this.visited.add(directory)
    // Watch the directory before reading it, so that no change between the two is missed.
    const isNewlyWatched = source.watch?.(directory, stats.dev)
    const changedAt = (isNewlyWatched ? statPath(root, directory) : stats)?.ctimeMs ?? 0

    const listing = statCache.listingOf(directory)
    const hasSameNames =
      level !== Invalidation.coverage && changedAt > 0 && listing.listedAt === changedAt
    let names: Iterable<string> = hasSameNames ? listing.covered.keys() : this.relist(directory)
    const hasRules = hasSameNames
      ? ['.gitignore', '.git'].some(
          (name) => listing.covered.has(name) || listing.uncovered?.has(name),
        )
      : [...names].some(isRuleName)
    const hadRules = coverage.ignoreFiles.has(directory) || coverage.repositories.has(directory)
    if ((hasRules || hadRules || directory === ROOT) && this.context.onRulesChanged(directory)) {
      level = Invalidation.coverage
      if (hasSameNames) names = this.relist(directory)
    }
    if (level === Invalidation.coverage) statCache.unsaved++
    for (const name of names) this.examineName(directory, listing, name, level)
    listing.listedAt = changedAt < clock ? changedAt : 0
  }

  private markUnreadable(path: TreePath, problem: ReadProblem): void {
    const { statCache, coverage, root } = this.context
    const stats = unlessUnreadable(() => statPath(root, path))
    const isCovered = coverage.covers(path, stats?.isDirectory() ?? false)
    this.drop(path, isCovered ? unreadableEntry(stats, problem) : undefined)
    statCache.setUncovered(parentOf(path), nameOf(path), !isCovered)
  }

  /** A `replacement` keeps the name's place in its listing, which the caller may be iterating. */
  private drop(path: TreePath, replacement?: StatEntry): void {
    const { statCache, coverage, source, linked } = this.context
    const listing = statCache.directories.get(path)
    if (listing) {
      for (const name of listing.covered.keys()) this.drop(childOf(path, name))
      statCache.dropListing(path)
      source.unwatch?.(path)
      if (coverage.ignoreFiles.has(path) || coverage.repositories.has(path))
        this.context.onRulesChanged(path)
    }
    if (replacement ?? statCache.get(path)) statCache.set(path, replacement)
    linked.delete(path)
    this.unread.delete(path)
  }
}
