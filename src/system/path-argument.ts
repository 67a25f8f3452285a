import { realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { UsageError } from './errors.js'
import { isInside } from './folder.js'
import { ifVisible } from './process-state.js'
import { pathFromText, type TreePath } from './tree-path.js'

/** The path in the worktree at `root` that a user in `cwd` means. `argument` is never a glob. */
export function worktreePathOf(root: string, cwd: string, argument: string): TreePath {
  const absolute = resolve(realpathSync.native(cwd), argument)
  const path = relative(rootAsSpelled(root, absolute), absolute)
  if (argument !== '' && !/^\.\.(\/|$)/.test(path)) return pathFromText(path)
  throw new UsageError('outside_tree', `'${argument}' is not a path in '${root}'`, {
    next: 'name a path inside the working tree',
  })
}

/** As in Git, a path may reach the top of the worktree through a symlink, as `$PWD` often does. */
function rootAsSpelled(root: string, path: string): string {
  if (isInside(path, root)) return root
  const prefixes = path.split('/').map((_, at, names) => names.slice(0, at + 1).join('/') || '/')
  return prefixes.find((prefix) => ifVisible(() => realpathSync.native(prefix)) === root) ?? root
}
