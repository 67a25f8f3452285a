// An installation is what one run of a package manager fills: a `node_modules` or `.venv` beside
// a lock file, and those of the same name below it. Its inputs say which packages were asked for.
import { existsSync } from 'node:fs'
import { digest } from '../../../system/digest.js'
import { managerOfFolder, type PackageManager } from '../../../system/package-managers.js'
import { ifVisible } from '../../../system/process-state.js'
import { readIfPresent } from '../../../system/read-file.js'
import {
  ancestorsOf,
  childOf,
  nameOf,
  onDisk,
  parentOf,
  pathText,
  ROOT,
  type TreePath,
} from '../../../system/tree-path.js'
import { shellQuoted, shellWord } from '../../../system/shell-word.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { managersOf } from '../dependency-files.js'

export interface Inputs {
  /** A digest of the lock file. Empty if there is none. */
  lock: string
  /** A digest of what the manifest asks for. */
  manifest: string
}

const ASKS_FOR_PACKAGES = /ependencies|^(overrides|resolutions|workspaces|pnpm)$/

/** The outermost folder of the installation that `folder` is part of, by which it is known. */
export function installationOf(top: string, folder: TreePath): TreePath {
  const candidates = [ROOT, ...ancestorsOf(folder)].map((above) => childOf(above, nameOf(folder)))
  return candidates.findLast((each) => lockFilesOf(top, each).length > 0) ?? folder
}

export function lockFilesOf(top: string, installation: TreePath): TreePath[] {
  return managersOf(installation)
    .flatMap(({ lockFiles }) => lockFiles.map((name) => childOf(parentOf(installation), name)))
    .filter((path) => existsSync(onDisk(top, path)))
}

export function managerOf(top: string, installation: TreePath): PackageManager {
  const has = (path: string): boolean =>
    existsSync(onDisk(top, childOf(parentOf(installation), path)))
  return managerOfFolder(nameOf(installation), has) ?? managersOf(installation).at(-1)!
}

export function inputsOf(top: string, installation: TreePath): Inputs {
  const read = (path: TreePath): Buffer | undefined =>
    ifVisible(() => readIfPresent(onDisk(top, path)))
  const locks = lockFilesOf(top, installation).flatMap((path) => read(path) ?? [])
  return {
    lock: locks.length > 0 ? digest(...locks) : '',
    manifest: digest(requestsIn(read(manifestOf(installation)))),
  }
}

/** When the lock file, or else the manifest, was last written. */
export function inputsChangedAt(top: string, installation: TreePath): number {
  const locks = lockFilesOf(top, installation)
  const files = locks.length > 0 ? locks : [manifestOf(installation)]
  return Math.max(...files.map((path) => statPath(top, path)?.mtimeMs ?? 0))
}

/** A tree lacks a lock file that Git ignores, so the installed one's is then left out of account. */
export function satisfies(installed: Inputs | undefined, wanted: Inputs): boolean {
  return installed?.manifest === wanted.manifest && (!wanted.lock || installed.lock === wanted.lock)
}

/** The part of a `package.json` that asks for packages. Of other manifests, the lock file speaks. */
export function requestsIn(manifest: Buffer | undefined): string {
  const fields = ifVisible(() => Object.entries(JSON.parse(String(manifest)) as object)) ?? []
  return JSON.stringify(fields.filter(([name]) => ASKS_FOR_PACKAGES.test(name)))
}

/** The command that brings an installation up to date, as run from the top. */
export function installCommand(top: string, installation: TreePath): string {
  const { install, relock } = managerOf(top, installation)
  const directory = pathText(parentOf(installation))
  const command = lockFilesOf(top, installation).length > 0 ? install : relock
  return directory ? `cd ${shellWord(directory)} && ${command}` : command
}

export function setupAdvice(command: string): string {
  return `to install in each worktree, run: git config hop.setup ${shellQuoted(command)}`
}

function manifestOf(installation: TreePath): TreePath {
  return childOf(parentOf(installation), managersOf(installation)[0]!.manifest)
}
