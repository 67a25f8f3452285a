import { realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { UsageError } from './errors.js'
import { pathFromText, type TreePath } from './tree-path.js'

/** The path in the tree at `root` that a user in `cwd` means. `typed` is never a glob. */
export function treePathOf(root: string, cwd: string, typed: string): TreePath {
  const path = relative(root, resolve(realpathSync.native(cwd), typed))
  if (typed !== '' && !/^\.\.(\/|$)/.test(path)) return pathFromText(path)
  throw new UsageError('outside_tree', `'${typed}' is not a path in '${root}'`, {
    next: 'name a path inside the working tree',
  })
}
