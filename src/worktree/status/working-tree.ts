// A worktree that is being watched or scanned: its stat cache, the rules in force, and its change
// source. It has one caller at a time; see `WorkingTreePool`.
import { chownSync, statSync, utimesSync } from 'node:fs'
import { dirname } from 'node:path'
import type { ObjectFormat } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { ancestorsOf, nameOf, parentOf, ROOT, type TreePath } from '../../system/tree-path.js'
import { hasContent } from '../files/entry.js'
import { mountPointsIn } from '../files/mounted-files.js'
import { precomposed } from '../files/precompose.js'
import { orUnreadable, readEntry, type StatEntry } from '../files/read-entry.js'
import { unlessUnreadable } from '../files/unreadable.js'
import { Coverage, type CoverageSettings } from '../ignore/coverage.js'
import { removeAbandonedStaging } from '../rewrite/mounts.js'
import type { ChangeSource } from '../sources/source.js'
import { readDirectoryRules, setRules, TrackedPaths } from './ignore-rules-on-disk.js'
import { StatCache } from './stat-cache.js'
import { loadStatCache, saveStatCache } from './stat-cache-file.js'
import { findUnchanged, readMany, type UnchangedTest } from './threads.js'
import { Invalidation, Walk } from './walk.js'

interface RefreshOptions {
  /** Saved rules to apply as they are, or the settings under which to read today's. */
  rules: Coverage | CoverageSettings
  scan?: boolean
  /** Gets the bytes of small files that had to be read, sparing the caller a second read. */
  onContent?(oid: string, bytes: Buffer): void
}

// A scan of this many paths takes about 20 ms.
const CHEAP_TO_SCAN = 5000
const WORTH_THREADS = 2000
// Saving writes every entry, so it pays only for this many new ones, and for this share of all.
const WORTH_SAVING = { entries: 250, share: 1 / 50 }
const MAX_CONTENT_HANDED_OVER = 64 * 2 ** 20

export class WorkingTree {
  readonly statCache: StatCache
  /** The file system's time at the last refresh, if that took the watcher's word and did not scan. */
  unscannedAt: number | undefined
  private rules: Coverage | undefined
  private readonly tracked: TrackedPaths
  /** Files with several hard links, which can change with no event at their own path. */
  private readonly linked = new Set<TreePath>()
  /** As of the last scan. A mounted file, too, changes with no event at its own path. */
  private mountPoints: TreePath[] = []
  /** Directories whose rules on disk may not be those in force. */
  private readonly staleRules = new Set<TreePath>()
  /** Paths to look at in the next pass, whatever the source says. */
  private invalidated = new Map<TreePath, Invalidation>([[ROOT, Invalidation.stat]])
  private rootInode = 0
  private rootDevice = 0
  private largeFilesRead = 0

  constructor(
    private readonly repository: Repository,
    private readonly format: ObjectFormat,
    private readonly statCacheFile: string,
    readonly source: ChangeSource,
  ) {
    const saved = loadStatCache(statCacheFile, format)
    this.statCache = saved?.statCache ?? new StatCache()
    this.rules = saved?.coverage
    this.tracked = new TrackedPaths(new Map(saved?.indexChecksums))
    // Saved rules may speak of directories that are gone, and that no walk will come to.
    for (const directory of this.rules?.ignoreFiles.keys() ?? []) {
      if (!this.statCache.directories.has(directory)) this.staleRules.add(directory)
    }
  }

  /** The rules of the last refresh. */
  get coverage(): Coverage {
    return this.rules!
  }

  isCheapToScan(): boolean {
    return this.statCache.size() <= CHEAP_TO_SCAN
  }

  /** Afterwards the stat cache holds every change that had returned before the call. */
  async refresh(options: RefreshOptions): Promise<void> {
    const usesRulesOnDisk = !(options.rules instanceof Coverage)
    removeAbandonedStaging(this.repository)
    this.useRules(options.rules)
    const events = await this.source.changes()
    try {
      const { ino, dev } = statSync(this.repository.root)
      if (!events || options.scan || ino !== this.rootInode)
        this.invalidate(ROOT, Invalidation.stat)
      this.rootInode = ino
      this.rootDevice = dev
      if (this.invalidated.has(ROOT)) this.mountPoints = mountPointsIn(this.repository.root)
      const mounted = this.mountPoints.filter((path) => this.statCache.get(path)?.oid)
      for (const path of [...this.linked, ...mounted, ...this.statCache.unreadable])
        this.invalidate(path, Invalidation.stat)
      for (const path of events ?? []) {
        this.invalidate(path, Invalidation.content)
        if (this.coverage.settings.precomposes)
          this.invalidate(precomposed(path), Invalidation.content)
      }
      if (usesRulesOnDisk) this.readStaleRules()
      // A watcher's first walk must see each file itself: after the watch, and with its links.
      const mayLookFirst = this.source.name === 'scan' || events !== undefined
      const isScan = mayLookFirst && this.invalidated.get(ROOT) === Invalidation.stat
      const untouched = isScan
        ? await findUnchanged(this.repository.root, this.statCache)
        : undefined
      const walksAll = this.invalidated.has(ROOT)
      const clock = await this.pass(options, usesRulesOnDisk, untouched)
      this.unscannedAt = walksAll ? undefined : clock
      while (this.invalidated.size > 0) await this.pass(options, usesRulesOnDisk)
    } catch (error) {
      // The source will not report these events again, so the next refresh must look everywhere.
      this.invalidate(ROOT, Invalidation.coverage)
      throw error
    } finally {
      this.coverage.clearCaches()
    }
  }

  /** Saves the stat cache if that would spare the next cold process real work. */
  save(): void {
    const { statCache, rules } = this
    if (!rules || this.invalidated.size > 0) return
    const { entries, share } = WORTH_SAVING
    const isLittle = statCache.unsaved < entries || statCache.unsaved < share * statCache.size()
    if (isLittle && this.largeFilesRead === 0) return
    try {
      saveStatCache(this.statCacheFile, this.format, {
        statCache,
        coverage: rules,
        indexChecksums: this.tracked.checksums(),
      })
      this.largeFilesRead = 0
    } catch {
      // It is only a cache, and the disk may be full or read-only.
    }
  }

  /** Returns the file system's time from before the pass. */
  private async pass(
    options: RefreshOptions,
    usesRulesOnDisk: boolean,
    untouched?: UnchangedTest,
  ): Promise<number> {
    const { statCache, coverage, source, linked, repository } = this
    const clock = fileSystemTime(dirname(this.statCacheFile), repository.root, this.rootDevice)
    const onRulesChanged = (directory: TreePath): boolean => {
      if (usesRulesOnDisk) return this.readRulesOf(directory)
      this.staleRules.add(directory)
      return false
    }
    const walk = new Walk({
      root: repository.root,
      statCache,
      coverage,
      source,
      clock,
      linked,
      untouched,
      onRulesChanged,
    })
    const paths = this.invalidated
    this.invalidated = new Map()
    const foldsNames = coverage.settings.ignoreCase || coverage.settings.precomposes
    // Parents come first, so that a path is never reached through what has become a symlink.
    for (const path of [...paths.keys()].sort()) {
      const isMisspelt = foldsNames && path && !walk.relist(parentOf(path)).includes(nameOf(path))
      if (!isMisspelt) walk.examine(path, paths.get(path)!)
    }
    await this.read(walk, clock, options)

    if (walk.newlyLinked.size > 0) {
      statCache.forEach((path, { ino }) => {
        if (walk.newlyLinked.has(ino) && !linked.has(path)) this.invalidate(path, Invalidation.stat)
      })
    }
    if (!usesRulesOnDisk) return clock
    for (const path of this.tracked.update(coverage, statCache, repository, walk.oversize)) {
      this.invalidateForced(path)
    }
    return clock
  }

  private async read(walk: Walk, clock: number, { onContent }: RefreshOptions): Promise<void> {
    const { root } = this.repository
    const { unread } = walk
    const options = { clock, format: this.format }
    const enter = (path: TreePath, seen: StatEntry | undefined): void => {
      // What became a directory while it was being read needs walking.
      const isNoFile = seen?.kind === 'directory' || seen?.kind === 'special'
      if (isNoFile) this.invalidate(path, Invalidation.content)
      if (seen && seen.size > MAX_CONTENT_HANDED_OVER / 16) this.largeFilesRead++
      this.statCache.set(path, isNoFile ? undefined : seen)
    }

    // Threads hand no content over, so they pay off later for a caller that would use it.
    const threshold = (onContent && this.statCache.baselineDiff ? 10 : 1) * WORTH_THREADS
    if (unread.size >= threshold) {
      const paths = [...unread.keys()]
      for (const [at, seen] of await readMany(root, paths, options)) enter(paths[at]!, seen)
      return
    }
    let room = onContent ? MAX_CONTENT_HANDED_OVER : -1
    for (const [path, stats] of unread) {
      let whole: Buffer | undefined
      const sink = (piece: Buffer, _: number, size: number): void => {
        whole = piece.length === size ? piece : undefined
      }
      const seen = orUnreadable(root, path, () =>
        readEntry(root, path, stats, { ...options, sink }),
      )
      if (hasContent(seen) && whole && (room -= whole.length) >= 0) onContent?.(seen.oid, whole)
      enter(path, seen)
    }
  }

  /** Puts other rules in force, invalidating only the paths that they judge differently. */
  private useRules(wanted: Coverage | CoverageSettings): void {
    const old = this.rules
    const isSaved = wanted instanceof Coverage
    const settings = isSaved ? wanted.settings : wanted
    if (isSaved && wanted.id === old?.id) return
    const sameSettings = old && JSON.stringify(old.settings) === JSON.stringify(settings)
    if (sameSettings && !isSaved) return
    const next = (this.rules = new Coverage(isSaved ? wanted : { ...old, settings }))
    this.tracked.forget()
    if (!sameSettings) this.invalidate(ROOT, Invalidation.coverage)
    if (!old) return
    for (const [a, b] of [
      [old, next],
      [next, old],
    ] as const) {
      for (const field of ['ignoreFiles', 'repositories'] as const) {
        for (const [directory, text] of a[field]) {
          if (b[field].get(directory) === text) continue
          this.staleRules.add(directory)
          this.invalidate(directory, Invalidation.coverage)
        }
      }
      for (const path of a.forced) if (!b.forced.has(path)) this.invalidateForced(path)
    }
  }

  /** No watcher sees a repository's `info/exclude`, so those are read each time. */
  private readStaleRules(): void {
    for (const directory of new Set([...this.staleRules, ...this.coverage.repositories.keys()])) {
      // The walk decides what a directory is whose rules cannot be read.
      const mayDiffer = unlessUnreadable(() => this.readRulesOf(directory)) ?? true
      if (mayDiffer) this.invalidate(directory, Invalidation.coverage)
    }
  }

  private readRulesOf(directory: TreePath): boolean {
    this.staleRules.delete(directory)
    const changed = this.statCache.directories.has(directory)
      ? readDirectoryRules(this.coverage, this.repository, directory)
      : setRules(this.coverage, directory)
    if (changed) this.tracked.forget()
    return changed
  }

  /** A tracked path that joins or leaves may take an ignored directory with it. */
  private invalidateForced(path: TreePath): void {
    const outermost = ancestorsOf(path).find(
      (above) => this.statCache.directories.has(above) !== this.coverage.covers(above, true),
    )
    this.invalidate(outermost ?? path, Invalidation.coverage)
  }

  private invalidate(path: TreePath, level: Invalidation): void {
    this.invalidated.set(path, Math.max(level, this.invalidated.get(path) ?? level))
  }
}

/**
 * The clock of the worktree's file system, which may be coarser than ours, or another machine's. It
 * is read from a ctime. A time that is too early is safe, and only makes more entries racy.
 */
function fileSystemTime(ownFolder: string, root: string, rootDevice: number): number {
  try {
    const now = new Date()
    utimesSync(ownFolder, now, now)
    const { dev, ctimeMs } = statSync(ownFolder)
    if (dev === rootDevice) return ctimeMs
    // This changes nothing but the root's ctime.
    chownSync(root, -1, -1)
  } catch {
    // The root's last change was no later than now.
  }
  return statSync(root).ctimeMs
}
