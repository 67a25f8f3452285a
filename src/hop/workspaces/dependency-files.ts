import {
  managerOfLockFile,
  PACKAGE_MANAGERS,
  type PackageManager,
} from '../../system/package-managers.js'
import { nameOf, parentOf, type TreePath } from '../../system/tree-path.js'

const OTHER_LOCKFILE = /\.lock$|\.lockfile$|[.-]lock\.\w+$|^go\.sum$|^requirements.*\.txt$/
// In a project without a lockfile, these are all that says what to install.
const MANIFESTS = ['package.json', 'pyproject.toml', '.gitmodules']

/** Whether a change to this file may call for other dependencies. */
export function affectsDependencies(path: TreePath): boolean {
  const name = nameOf(path)
  return !!managerOfLockFile(name) || MANIFESTS.includes(name) || OTHER_LOCKFILE.test(name)
}

/** The folder of packages that an ignored path is, or lies directly in. */
export function packageFolderOf(path: TreePath): TreePath | undefined {
  // A `.venv` ignores its own content, so Git may list that and not the folder.
  return [path, parentOf(path)].find((each) => managersOf(each).length > 0)
}

export function packageFolders(ignored: readonly TreePath[]): TreePath[] {
  return [...new Set(ignored.flatMap((path) => packageFolderOf(path) ?? []))]
}

/** The package managers that install into a folder of this name. */
export function managersOf(folder: TreePath): PackageManager[] {
  return PACKAGE_MANAGERS.filter((manager) => manager.folder === nameOf(folder))
}
