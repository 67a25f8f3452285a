// Brings a Coverage up to date with the ignore files and indexes as they are now.
import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Config, userGitFile } from '../../git/repository/config.js'
import { type Location, repositoryAt } from '../../git/repository/discovery.js'
import { GitMode } from '../../git/objects/entry.js'
import type { IndexEntry, IndexFile } from '../../git/index/index-file.js'
import { readIndex } from '../../git/index/index-reader.js'
import type { Repository } from '../../git/repository/repository.js'
import { unlessAbsent } from '../../system/errors.js'
import { readIfPresent } from '../../system/read-file.js'
import {
  ancestorsOf,
  childOf,
  onDisk,
  pathText,
  relativeTo,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import type { Coverage, CoverageSettings } from '../ignore/coverage.js'
import type { StatCache } from './stat-cache.js'
import { statPath } from '../files/read-entry.js'
import { unlessUnreadable } from '../files/unreadable.js'

/** The coverage settings that come from Git's own configuration. */
export function gitSettings(
  repository: Repository,
  config: Config,
): Pick<CoverageSettings, 'ignoreCase' | 'precomposes' | 'globalExcludes' | 'globalExcludesFile'> {
  const named = config.path('core.excludesFile') ?? userGitFile(repository, 'ignore')
  const file = named && resolve(repository.root, named)
  return {
    ignoreCase: config.flag('core.ignoreCase', false),
    ...(config.flag('core.precomposeUnicode', false) && { precomposes: true }),
    globalExcludes: file && textOf(file),
    globalExcludesFile: file,
  }
}

/** Saved settings, with what their `core.excludesFile` holds today. Runs no Git. */
export function withTodaysExcludes(settings: CoverageSettings): CoverageSettings {
  const file = settings.globalExcludesFile
  return file ? { ...settings, globalExcludes: textOf(file) } : settings
}

export function isRuleName(name: string): boolean {
  return name === '.gitignore' || name === '.git'
}

/** Reads one directory's rules into `coverage`. Returns whether they changed. */
export function readDirectoryRules(
  coverage: Coverage,
  top: Location,
  directory: TreePath,
): boolean {
  const file = childOf(directory, '.gitignore')
  // Git does not follow a `.gitignore` that is a symlink.
  const read = (): string | undefined =>
    unlessAbsent(() => readFileSync(onDisk(top.root, file), 'latin1'))
  // The last known rules stay while the file cannot be read, lest all that they ignore be saved.
  const patterns = statPath(top.root, file)?.isFile()
    ? (unlessUnreadable(read) ?? coverage.ignoreFiles.get(directory))
    : undefined
  const location = repositoryIn(coverage, top, directory)
  const excludes = location && textOf(join(location.commonDir, 'info', 'exclude'))
  return setRules(coverage, directory, patterns, excludes)
}

/** Sets one directory's rules, or with neither text, drops them. Returns whether they changed. */
export function setRules(
  coverage: Coverage,
  directory: TreePath,
  patterns?: string,
  excludes?: string,
): boolean {
  const { ignoreFiles, repositories } = coverage
  if (ignoreFiles.get(directory) === patterns && repositories.get(directory) === excludes)
    return false
  for (const [rules, text] of [
    [ignoreFiles, patterns],
    [repositories, excludes],
  ] as const) {
    if (text === undefined) rules.delete(directory)
    else rules.set(directory, text)
  }
  coverage.changed()
  return true
}

/** Keeps `Coverage.forced` right, looking only at index entries that changed since last time. */
export class TrackedPaths {
  /** For each repository, the index that `forced` was made from, or just its checksum. */
  constructor(private known = new Map<TreePath, IndexFile | string>()) {}

  checksums(): [TreePath, string][] {
    return [...this.known].map(([at, index]) => [
      at,
      typeof index === 'string' ? index : index.checksum,
    ])
  }

  /** Has the next update check every tracked path, as a change of ignore rules requires. */
  forget(): void {
    this.known.clear()
  }

  /** Returns the paths that joined or left `forced`. `large` are files newly over the limit. */
  update(coverage: Coverage, statCache: StatCache, top: Location, large: TreePath[]): TreePath[] {
    const indexes = new Map<TreePath, IndexFile>()
    const candidates = [large]
    for (const directory of coverage.settings.entersRepositories
      ? coverage.repositories.keys()
      : [ROOT]) {
      const location = repositoryIn(coverage, top, directory)
      if (!location) continue
      const read = (): IndexFile => readIndex(location.gitDir)
      const index = directory === ROOT ? read() : unlessUnreadable(read)
      if (!index) continue
      const before = this.known.get(directory)
      indexes.set(directory, index)
      if (before === index || before === index.checksum) continue
      const paths = typeof before === 'object' ? index.pathsDifferingFrom(before) : index.paths()
      candidates.push(paths.map((path) => childOf(directory, path)))
      if (typeof before !== 'object') candidates.push([...coverage.forced])
    }
    this.known = indexes

    const { forced, settings } = coverage
    const mustForce = (path: TreePath): boolean => {
      const cached = statCache.get(path)
      const isLarge = cached?.kind !== 'directory' && (cached?.size ?? 0) > settings.maxFileSize
      if (cached && !isLarge && !forced.has(path)) return false
      const repository = coverage.repositoryOf(path)
      const entryIn = (at: TreePath): IndexEntry | undefined =>
        indexes.get(at)?.find(relativeTo(path, at))
      // A file that an outer repository tracks stays forced after a `git init` around it. The inner
      // repository may be covered only for that file, so applying its rules would never settle.
      if (repository !== ROOT && [ROOT, ...ancestorsOf(repository)].some(entryIn)) return true
      const entry = entryIn(repository)
      if (!entry || entry.mode === GitMode.tree) return false
      return isLarge || coverage.excludes(path, entry.mode === GitMode.gitlink)
    }
    const toggled = [
      ...new Set(candidates.flat().filter((path) => mustForce(path) !== forced.has(path))),
    ]
    for (const path of toggled) if (!forced.delete(path)) forced.add(path)
    if (toggled.length > 0) coverage.changed()
    return toggled
  }
}

function repositoryIn(
  coverage: Coverage,
  top: Location,
  directory: TreePath,
): Location | undefined {
  if (directory === ROOT) return top
  const nested = unlessAbsent(() => repositoryAt(join(top.root, pathText(directory))))
  // To `git add`, a directory with tracked files in it is no repository of its own.
  const isPlainDirectory =
    nested && !coverage.settings.entersRepositories && readIndex(top.gitDir).holdsUnder(directory)
  return isPlainDirectory ? undefined : nested
}

function textOf(file: string): string {
  return readIfPresent(file)?.toString('latin1') ?? ''
}
