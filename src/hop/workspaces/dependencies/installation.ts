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
  /** The same for its members, and for pnpm's list of them. Empty if there are none; absent in old records. */
  members?: string
}

/** The file in which pnpm lists the members, and the versions that they share. */
export const PNPM_WORKSPACE = 'pnpm-workspace.yaml'

const ASKS_FOR_PACKAGES = /ependencies|^(overrides|resolutions|workspaces|pnpm)$/
const NO_REQUESTS = '[]'
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies']
// Some managers write the lock file just after their last package.
const LOCK_FILE_LAG_MS = 1000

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

/** `members` are the manifests of the installation's members. */
export function inputsOf(
  top: string,
  installation: TreePath,
  members: readonly TreePath[],
): Inputs {
  const digestOf = (parts: (string | Buffer)[]): string =>
    parts.length > 0 ? digest(...parts) : ''
  const ofMembers = members.flatMap((path) => {
    const requests = requestsIn(readInput(top, path))
    return requests === NO_REQUESTS ? [] : `${path}\0${requests}`
  })
  const ofPnpm = readPnpmWorkspace(top, installation)
  return {
    lock: digestOf(readLockFiles(top, installation)),
    manifest: digest(requestsIn(readInput(top, manifestOf(installation)))),
    members: digestOf(ofPnpm ? [ofPnpm, ...ofMembers] : ofMembers),
  }
}

/** When the lock file, or else a manifest, was last written. */
export function inputsChangedAt(
  top: string,
  installation: TreePath,
  members: readonly TreePath[],
): number {
  const locks = lockFilesOf(top, installation)
  const files = locks.length > 0 ? locks : [manifestOf(installation), ...members]
  return Math.max(...files.map((path) => writtenAt(top, path)))
}

/**
 * Whether the inputs may have changed since an install that ended at `installedAt`. A manifest is
 * often edited for other reasons, so a newer one counts only if it asks for a package or a range
 * that the lock file does not mention.
 */
export function inputsChangedSince(
  top: string,
  installation: TreePath,
  members: readonly TreePath[],
  installedAt: number,
): boolean {
  if (inputsChangedAt(top, installation, members) > installedAt + LOCK_FILE_LAG_MS) return true
  const locks = readLockFiles(top, installation)
  const isLocked = (word: string): boolean => locks.some((lock) => lock.includes(word))
  return [manifestOf(installation), ...members]
    .filter((path) => locks.length > 0 && writtenAt(top, path) > installedAt)
    .some((path) => !dependenciesIn(readJson(top, path)).flat().every(isLocked))
}

export function satisfies(installed: Inputs | undefined, wanted: Inputs): boolean {
  if (installed?.manifest !== wanted.manifest) return false
  // A tree lacks a lock file that Git ignores, so the installed one is then left out of account.
  const hasSameLock = !wanted.lock || installed.lock === wanted.lock
  return hasSameLock && (installed.members ?? '') === wanted.members
}

/** The packages that the fields of a `package.json` ask for. */
export function dependenciesIn(fields: Record<string, unknown>): [name: string, range: string][] {
  return DEPENDENCY_FIELDS.flatMap((field) => Object.entries(fields[field] ?? {})).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  )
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

export function manifestOf(installation: TreePath): TreePath {
  return childOf(parentOf(installation), managersOf(installation)[0]!.manifest)
}

/** Undefined unless pnpm lists members beside the installation. */
export function readPnpmWorkspace(top: string, installation: TreePath): Buffer | undefined {
  if (nameOf(installation) !== 'node_modules') return undefined
  return readInput(top, childOf(parentOf(installation), PNPM_WORKSPACE))
}

/** Undefined if the file is absent, or cannot be read. */
function readInput(top: string, path: TreePath): Buffer | undefined {
  return ifVisible(() => readIfPresent(onDisk(top, path)))
}

/** Empty if the file is absent, or is not JSON. */
export function readJson<T>(top: string, path: TreePath): Partial<T> {
  return ifVisible(() => JSON.parse(String(readInput(top, path))) as T) ?? {}
}

function readLockFiles(top: string, installation: TreePath): Buffer[] {
  return lockFilesOf(top, installation).flatMap((path) => readInput(top, path) ?? [])
}

function writtenAt(top: string, path: TreePath): number {
  return statPath(top, path)?.mtimeMs ?? 0
}
