import ignore, { type Ignore } from 'ignore'
import { parentOf, type TreePath } from '../../system/tree-path.js'

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/
// `ignore` caches every path that it tests, so its matchers are replaced after this many.
const CACHED_PATHS_LIMIT = 4096

/** One file in gitignore syntax. Patterns and paths are compared as bytes, as Git does. */
export class IgnoreFile {
  private readonly patterns: Ignore
  private byDepth: Ignore[] = []
  private pathsTested = 0

  constructor(
    bytes: Buffer,
    private readonly ignoreCase = false,
  ) {
    this.patterns = this.newMatcher().add(bytes.toString('latin1').replace(BYTE_ORDER_MARK, ''))
  }

  /**
   * True if the last pattern that matches the path ignores it, false if it is a `!` pattern, and
   * undefined if none matches. The path's parents are not tested, since another ignore file may
   * overrule this one about them.
   */
  ignoresPath(path: TreePath, isDirectory: boolean): boolean | undefined {
    if (++this.pathsTested % CACHED_PATHS_LIMIT === 0) this.byDepth = []
    const parent = parentOf(path)
    const isParentIgnored = parent && this.matcherFor(1).test(`${parent}/`).ignored
    const matcher = this.matcherFor(isParentIgnored ? path.split('/').length : 1)
    const { ignored, unignored } = matcher.test(isDirectory ? `${path}/` : path)
    return ignored ? true : unignored ? false : undefined
  }

  private matcherFor(depth: number): Ignore {
    return (this.byDepth[depth] ??= this.withParentsIncluded(depth))
  }

  /** `ignore` stops at an ignored parent, so add a `!` pattern for each level above `depth`. */
  private withParentsIncluded(depth: number): Ignore {
    const parents = Array.from({ length: depth - 1 }, (_, level) => `!/${'*/'.repeat(level + 1)}`)
    return this.newMatcher().add(this.patterns).add(parents)
  }

  private newMatcher(): Ignore {
    return ignore({ ignorecase: this.ignoreCase, allowRelativePaths: true })
  }
}
