// Sorts the places where a tool call works into this worktree and others.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { locateRepository, type Location } from '../../git/repository/discovery.js'
import type { Caller } from '../../git/repository/repository.js'
import { isInside } from '../../system/folder.js'
import { childOf, pathFromText, type TreePath } from '../../system/tree-path.js'
import type { Hyperion } from '../context.js'
import type { Snapshot } from '../store/snapshot.js'

/** The paths from the top that lie in this worktree, and the roots of the other worktrees. */
export function sortPlaces(
  { repository: { root } }: Hyperion,
  snapshot: Snapshot,
  places: string[],
): { here: TreePath[]; elsewhere: string[] } {
  const [here, elsewhere] = [new Set<TreePath>(), new Set<string>()]
  const fromTop = (path: string): TreePath => pathFromText(relative(root, path))
  // A submodule's files are in the checkpoints of the worktree around it.
  const isCovered = (nested: string): boolean =>
    isInside(nested, root) && snapshot.get(childOf(fromTop(nested), '.git')) !== undefined
  // An edit may replace a symlink, or write through it.
  const spellings = places.flatMap((at) => [
    join(resolved(dirname(at)), basename(at)),
    resolved(at),
  ])
  for (const place of new Set(spellings)) {
    const owner = worktreeAround(place)?.root ?? root
    if (owner !== root && !isCovered(owner)) elsewhere.add(owner)
    else if (isInside(place, root)) here.add(fromTop(place))
  }
  return { here: [...here], elsewhere: [...elsewhere] }
}

/** The worktree of a path that need not exist. Undefined too for one that cannot be looked at. */
export function worktreeAround(path: string): Location | undefined {
  try {
    while (!existsSync(path) || !statSync(path).isDirectory()) path = dirname(path)
    return locateRepository(path, {})
  } catch {
    return undefined
  }
}

/** The same caller in another worktree, which no inherited variable may override. */
export function callerIn(root: string, { env }: Caller): Caller {
  return { cwd: root, env: { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined } }
}

/** The path without symlinks, as far as it exists. */
export function resolved(path: string): string {
  let top = path
  while (!existsSync(top)) top = dirname(top)
  return join(realpathSync.native(top), relative(top, path))
}
