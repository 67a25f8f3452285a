import { readdirSync } from 'node:fs'
import { unlessAbsent } from '../../system/errors.js'
import {
  ancestorsOf,
  nameOf,
  onDisk,
  parentOf,
  pathText,
  type TreePath,
} from '../../system/tree-path.js'

/**
 * Where case is folded, both names of a case-only rename lead to one file. Of the changes whose paths
 * differ only in case, returns the paths that the disk does not spell so, which count as absent.
 */
export function absentByCase(root: string, changes: readonly { path: TreePath }[]): Set<TreePath> {
  const fold = (path: TreePath): string => pathText(path).normalize().toLowerCase()
  const counts = new Map<string, number>()
  for (const { path } of changes) counts.set(fold(path), (counts.get(fold(path)) ?? 0) + 1)
  const isListed = (path: TreePath): boolean | undefined =>
    unlessAbsent(() => readdirSync(onDisk(root, parentOf(path)), 'latin1'))?.includes(nameOf(path))
  return new Set(
    changes
      .map(({ path }) => path)
      .filter(
        (path) => counts.get(fold(path))! > 1 && ![...ancestorsOf(path), path].every(isListed),
      ),
  )
}
