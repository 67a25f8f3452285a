import { nameOf, type TreePath } from '../../system/tree-path.js'

export const NODE_LOCK_FILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
]

const OTHER_LOCK_FILE = /\.lock$|\.lockfile$|[.-]lock\.\w+$|^go\.sum$|^requirements.*\.txt$/
// In a project without a lock file, these are all that says what to install.
const MANIFESTS = ['package.json', 'pyproject.toml', '.gitmodules']

/** Whether a change to this file may call for other dependencies. */
export function isLockFile(path: TreePath): boolean {
  const name = nameOf(path)
  return NODE_LOCK_FILES.includes(name) || MANIFESTS.includes(name) || OTHER_LOCK_FILE.test(name)
}
