// Files in gitignore syntax that choose paths: `.worktreeinclude` and the sparse checkout's.
import { join } from 'node:path'
import type { Config } from '../../../git/repository/config.js'
import type { Location } from '../../../git/repository/discovery.js'
import { readIfPresent } from '../../../system/read-file.js'
import { parentOf, type TreePath } from '../../../system/tree-path.js'
import { IgnoreFile } from '../../../worktree/ignore/ignore-file.js'

/** A file is chosen by the last rule that names it, or else as its directory is. */
export function pathMatcher(rules: Buffer): (file: TreePath) => boolean {
  const parsed = new IgnoreFile(rules)
  return (file) => {
    for (let path = file; path; path = parentOf(path)) {
      const verdict = parsed.ignoresPath(path, path !== file)
      if (verdict !== undefined) return verdict
    }
    return false
  }
}

/** Whether a path is in the sparse checkout; undefined if the checkout is not sparse. */
export function sparseMatcher(
  { gitDir }: Location,
  config: Config,
): ((file: TreePath) => boolean) | undefined {
  if (!config.flag('core.sparseCheckout', false)) return undefined
  // Cone patterns are valid in the general syntax too.
  const patterns = readIfPresent(join(gitDir, 'info', 'sparse-checkout'))
  return patterns && pathMatcher(patterns)
}
