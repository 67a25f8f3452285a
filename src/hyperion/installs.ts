// Installed dependencies are not covered, so a rollback can leave them unlike the restored files.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import {
  managerOfFolder,
  PACKAGE_MANAGERS,
  type PackageManager,
} from '../system/package-managers.js'
import { ifVisible } from '../system/process-state.js'
import {
  childOf,
  nameOf,
  parentOf,
  pathFromText,
  pathText,
  ROOT,
  type TreePath,
} from '../system/tree-path.js'
import { statPath } from '../worktree/files/read-entry.js'

export interface StaleInstall {
  /** The folder of installed packages, such as `web/node_modules`. */
  path: string
  reason: 'outdated' | 'gone'
  /** What to run in that folder's parent. */
  command: string
}

const FOLDERS = [...new Set(PACKAGE_MANAGERS.map(({ folder }) => folder))]
const FOLDER_OF_FILE = new Map(
  PACKAGE_MANAGERS.flatMap(({ manifest, lockFiles, folder }) =>
    [manifest, ...lockFiles].map((name) => [name, folder]),
  ),
)

/** The folders of installed packages at the top of the worktree. */
export function installedFolders(root: string): string[] {
  return FOLDERS.filter((folder) => existsSync(join(root, folder)))
}

/** The installs that were made since a restored lock file was saved. `savedAt` is in milliseconds. */
export function outdatedInstalls(
  root: string,
  restored: TreePath[],
  savedAt: () => number,
): StaleInstall[] {
  const outdated = new Map<string, StaleInstall>()
  for (const path of restored) {
    const folder = FOLDER_OF_FILE.get(nameOf(path))
    const install = folder && installIn(root, parentOf(path), folder)
    if (!install) continue
    // With a lock file, a change to the manifest alone says nothing about what is installed.
    if (install.isLocked && nameOf(path) === install.manager.manifest) continue
    if (Math.floor(lastInstalled(root, install)) > savedAt())
      outdated.set(install.path, staleInstall(install, 'outdated'))
  }
  return [...outdated.values()]
}

/** Those of `folders`, as `installedFolders` once gave them, that have been deleted. */
export function goneInstalls(root: string, folders: string[]): StaleInstall[] {
  return folders
    .filter((folder) => !existsSync(join(root, folder)))
    .flatMap((folder) => installIn(root, ROOT, folder) ?? [])
    .map((install) => staleInstall(install, 'gone'))
}

export function describeInstall({ path, reason, command }: StaleInstall): string {
  const state =
    reason === 'gone' ? 'is gone, and has no backup' : 'no longer matches the restored files'
  const directory = pathText(parentOf(pathFromText(path)))
  return `'${path}' ${state}; run '${command}'${directory && ` in '${directory}'`}`
}

interface Install {
  path: TreePath
  manager: PackageManager
  isLocked: boolean
}

function installIn(root: string, directory: TreePath, folder: string): Install | undefined {
  const has = (name: string): boolean => existsSync(join(root, pathText(directory), name))
  const manager = managerOfFolder(folder, has)
  if (!manager || !has(manager.manifest)) return undefined
  const isLocked = manager.lockFiles.some(has)
  // A virtual environment with no lock file beside it may be any tool's.
  if (!isLocked && manager.name === 'uv') return undefined
  return { path: childOf(directory, folder), manager, isLocked }
}

/** 0 if nothing is installed. */
function lastInstalled(root: string, { path, manager }: Install): number {
  // Python's installers leave the marker alone, and touch only `site-packages`.
  const pythons = ifVisible(() => readdirSync(join(root, pathText(path), 'lib'), 'latin1')) ?? []
  const inside = [...manager.markers, ...pythons.map((name) => `lib/${name}/site-packages`)]
  const touched = [path, ...inside.map((name) => childOf(path, name))]
  return Math.max(...touched.map((at) => ifVisible(() => statPath(root, at))?.ctimeMs ?? 0))
}

function staleInstall(
  { path, manager, isLocked }: Install,
  reason: StaleInstall['reason'],
): StaleInstall {
  return { path: pathText(path), reason, command: isLocked ? manager.install : manager.relock }
}
