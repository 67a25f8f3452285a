import { PACKAGE_MANAGERS } from '../../system/package-managers.js'
import { nameOf, type TreePath } from '../../system/tree-path.js'

export const NODE_LOCKFILES = PACKAGE_MANAGERS.filter(
  ({ folder }) => folder === 'node_modules',
).flatMap(({ lockFiles }) => lockFiles)

const OTHER_LOCKFILE = /\.lock$|\.lockfile$|[.-]lock\.\w+$|^go\.sum$|^requirements.*\.txt$/
// In a project without a lockfile, these are all that says what to install.
const MANIFESTS = ['package.json', 'pyproject.toml', '.gitmodules']

/** Whether a change to this file may call for other dependencies. */
export function affectsDependencies(path: TreePath): boolean {
  const name = nameOf(path)
  return NODE_LOCKFILES.includes(name) || MANIFESTS.includes(name) || OTHER_LOCKFILE.test(name)
}
