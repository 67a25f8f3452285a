// Which paths of a worktree are covered, that is, saved and restored. The rules are plain data,
// so that a checkpoint's can be applied later, whatever the ignore files and index say by then.
import picomatch from 'picomatch'
import { blobId } from '../../git/repository/object-format.js'
import {
  ancestorsOf,
  nameOf,
  parentOf,
  pathText,
  relativeTo,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { isGitAlias, isStateFolderName } from '../files/safe-path.js'
import { IgnoreFile } from './ignore-file.js'

export interface CoverageSettings {
  /** Ignored files to cover all the same. A pattern with no `/` matches a name at any depth. */
  track: string[]
  /** Files to cover even in an ignored directory, by their exact paths. */
  alwaysTrack?: readonly string[]
  /** Untracked paths to leave uncovered. */
  skip: string[]
  maxFileSize: number
  ignoreCase: boolean
  /** Present if `core.precomposeUnicode` is set. */
  precomposes?: true

  entersRepositories: boolean
  /** The bytes of `core.excludesFile`. */
  globalExcludes: string
  /** Where those bytes were read. Older checkpoints do not say. */
  globalExcludesFile?: string
}

/** The files' texts hold one byte in each character, as a TreePath does. */
interface Rules {
  settings: CoverageSettings
  /** Each directory's `.gitignore`. */
  ignoreFiles: ReadonlyMap<TreePath, string>
  /** The root and each nested repository, with its `info/exclude`. */
  repositories: ReadonlyMap<TreePath, string>
  /** Paths that are covered only because they are tracked, as after `git add --force`. */
  forced: ReadonlySet<TreePath>
}

export class Coverage implements Rules {
  readonly ignoreFiles: Map<TreePath, string>
  readonly repositories: Map<TreePath, string>
  readonly forced: Set<TreePath>
  readonly settings: CoverageSettings
  private readonly tracks: (path: TreePath) => boolean
  private readonly skips: (path: TreePath) => boolean
  private readonly alwaysTracked: { files: Set<string>; directories: Set<string> }
  private readonly parsed = new Map<string, IgnoreFile>()
  private readonly excludedDirectories = new Map<TreePath, boolean>()
  private forcedDirectories: Set<TreePath> | undefined
  private encoded: Buffer | undefined
  private knownId: string | undefined

  constructor(rules: Partial<Rules> & Pick<Rules, 'settings'>) {
    this.settings = rules.settings
    this.ignoreFiles = new Map(rules.ignoreFiles)
    this.repositories = new Map(rules.repositories)
    this.forced = new Set(rules.forced)
    this.tracks = matcherOf(rules.settings.track)
    this.skips = matcherOf(rules.settings.skip)
    const files = ((rules.settings.alwaysTrack ?? []) as TreePath[]).filter(
      (path) => ![...ancestorsOf(path), path].some(this.skips),
    )
    this.alwaysTracked = { files: new Set(files), directories: new Set(files.flatMap(ancestorsOf)) }
  }

  static decode(bytes: Buffer): Coverage {
    return new Coverage(JSON.parse(bytes.toString()) as Rules)
  }

  /** The blob id of `encode()`. */
  get id(): string {
    return (this.knownId ??= blobId(this.encode()))
  }

  /** Equal rules give equal bytes. */
  encode(): Buffer {
    return (this.encoded ??= Buffer.from(
      JSON.stringify({
        settings: this.settings,
        ignoreFiles: [...this.ignoreFiles].sort(),
        repositories: [...this.repositories].sort(),
        forced: [...this.forced].sort(),
      }),
    ))
  }

  /** Call after changing one of the rules' collections. */
  changed(): void {
    this.encoded = this.knownId = this.forcedDirectories = undefined
    this.excludedDirectories.clear()
  }

  /** Frees the caches that a walk has filled. */
  clearCaches(): void {
    this.excludedDirectories.clear()
    if (this.parsed.size > 2 * this.ignoreFiles.size + 16) this.parsed.clear()
  }

  /** Whether a path in a covered directory is covered too. */
  covers(path: TreePath, isDirectory: boolean): boolean {
    const [name, parent] = [nameOf(path), parentOf(path)]
    if (name === '.git') return parent !== ROOT
    if (this.isOutOfBounds(path)) return false
    return (
      this.forced.has(path) ||
      !this.excludes(path, isDirectory) ||
      (isDirectory && this.holdsForced(path)) ||
      this.alwaysTracked[isDirectory ? 'directories' : 'files'].has(path)
    )
  }

  /** Whether the path is Git's, ours or a nested repository's, and so not even listed as ignored. */
  isOutOfBounds(path: TreePath): boolean {
    const [name, parent] = [nameOf(path), parentOf(path)]
    if (isGitAlias(name)) return true
    if (!this.repositories.has(parent)) return false
    return isStateFolderName(name) || (parent !== ROOT && !this.settings.entersRepositories)
  }

  /** Whether the rules leave the path out unless it is tracked. */
  excludes(path: TreePath, isDirectory: boolean): boolean {
    if (this.excludesAllIn(parentOf(path)) || this.skips(path)) return true
    return this.gitIgnores(path, isDirectory) && (isDirectory || !this.tracks(path))
  }

  /** Whether Git's patterns ignore this very path. Its parents are not tested. */
  private gitIgnores(path: TreePath, isDirectory: boolean): boolean {
    for (let directory = parentOf(path); ; directory = parentOf(directory)) {
      const ask = (text: string | undefined): boolean | undefined =>
        text ? this.parse(text).ignoresPath(relativeTo(path, directory), isDirectory) : undefined
      const isIgnored = ask(this.ignoreFiles.get(directory))
      if (isIgnored !== undefined) return isIgnored
      if (directory === ROOT || this.repositories.has(directory)) {
        return ask(this.repositories.get(directory)) ?? ask(this.settings.globalExcludes) ?? false
      }
    }
  }

  /** The innermost repository that a path lies in. */
  repositoryOf(path: TreePath): TreePath {
    if (this.repositories.size <= 1) return ROOT
    return ancestorsOf(path).findLast((above) => this.repositories.has(above)) ?? ROOT
  }

  private excludesAllIn(directory: TreePath): boolean {
    if (directory === ROOT || this.repositories.has(directory)) return false
    let excluded = this.excludedDirectories.get(directory)
    if (excluded === undefined) {
      this.excludedDirectories.set(directory, (excluded = this.excludes(directory, true)))
    }
    return excluded
  }

  private holdsForced(directory: TreePath): boolean {
    return (this.forcedDirectories ??= new Set([...this.forced].flatMap(ancestorsOf))).has(
      directory,
    )
  }

  private parse(text: string): IgnoreFile {
    let file = this.parsed.get(text)
    if (!file) {
      file = new IgnoreFile(Buffer.from(text, 'latin1'), this.settings.ignoreCase)
      this.parsed.set(text, file)
    }
    return file
  }
}

function matcherOf(patterns: string[]): (path: TreePath) => boolean {
  const globs = patterns
    .map((pattern) => pattern.replace(/\/$/, ''))
    .filter(Boolean)
    .map((pattern) => (pattern.includes('/') ? pattern.replace(/^\.?\//, '') : `**/${pattern}`))
  const expressions = globs.map((glob) => picomatch.makeRe(glob, { dot: true, flags: 's' }))
  return (path) => expressions.some((expression) => expression.test(pathText(path)))
}
