import { realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { UsageError } from './errors.js'
import { pathFromText, type TreePath } from './tree-path.js'

/** The path in the worktree at `root` that a user in `cwd` means. `argument` is never a glob. */
export function worktreePathOf(root: string, cwd: string, argument: string): TreePath {
  const path = relative(root, resolve(realpathSync.native(cwd), argument))
  if (argument !== '' && !/^\.\.(\/|$)/.test(path)) return pathFromText(path)
  throw new UsageError('outside_tree', `'${argument}' is not a path in '${root}'`, {
    next: 'name a path inside the working tree',
  })
}
