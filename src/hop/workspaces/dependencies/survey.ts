// Looks at what is installed in some folders, package by package, by stat data alone.
import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs'
import { digest } from '../../../system/digest.js'
import type { PackageManager } from '../../../system/package-managers.js'
import { ifVisible } from '../../../system/process-state.js'
import {
  childOf,
  isWithin,
  nameOf,
  onDisk,
  parentOf,
  relativeTo,
  type TreePath,
} from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { distributionsIn, filesOf } from './distributions.js'

/** A digest of each package's stat data, or GROUP for a directory of packages. Parents come first. */
export type Packages = Record<TreePath, string>

export interface Survey {
  packages: Packages
  /** The files that have other hard links, and were written after the time that was asked for. */
  sharedWrites: Record<TreePath, number>
}

export const GROUP = 'group'

const GROUP_NAME = /^(@.*|\.pnpm|\.bun|\.bin|.*\.dist-info|lib|python[\d.]+t?|site-packages)$/
// What tools write while they run. It is neither compared nor copied.
const CACHE = /(^|\/)(node_modules\/\.(cache|tmp|vite|vite-temp|vitest|astro)|__pycache__)$/
// A package's directory is made before its files are written.
const TIME_TO_FILL_MS = 1000

export function isCache(path: TreePath): boolean {
  return CACHE.test(path)
}

export function surveyFolders(
  top: string,
  folders: readonly TreePath[],
  sharedSince = Infinity,
): Survey {
  const survey: Survey = { packages: {}, sharedWrites: {} }
  const describe = (path: TreePath, entry: Dirent): string => {
    if (entry.isDirectory()) {
      const inside = entriesOf(top, path).map((each) => describe(childOf(path, each.name), each))
      return `${entry.name}/${inside.join('/')}\0`
    }
    const stats = ifVisible(() => lstatSync(onDisk(top, path)))
    if (!stats) return ''
    if (stats.nlink > 1 && stats.mtimeMs > sharedSince) survey.sharedWrites[path] = stats.mtimeMs
    return `${entry.name}\0${stats.ino} ${stats.mode} ${stats.size} ${changedAt(stats)}`
  }
  const addGroup = (group: TreePath, entries = entriesOf(top, group)): void => {
    survey.packages[group] = GROUP
    for (const entry of entries) {
      const path = childOf(group, entry.name)
      if (entry.isDirectory() && GROUP_NAME.test(entry.name)) addGroup(path)
      else survey.packages[path] = digest(describe(path, entry)).slice(0, 16)
    }
  }
  for (const folder of folders) {
    const entries = entriesOf(top, folder)
    if (entries.length > 0) addGroup(folder, entries)
  }
  return survey
}

/** When the last install into `folder` ended. 0 if nothing says so. */
export function endOfInstall(
  top: string,
  folder: TreePath,
  packages: Packages,
  { receipts }: PackageManager,
): number {
  const times = pathsOf(packages)
    .filter((path) => isWithin(path, folder) && receipts.test(relativeTo(path, folder)))
    .flatMap((path) => statPath(top, path) ?? [])
    .map((stats) => (stats.isDirectory() ? stats.birthtimeMs + TIME_TO_FILL_MS : stats.ctimeMs))
  return Math.max(0, ...times)
}

export function pathsOf(packages: Packages): TreePath[] {
  return Object.keys(packages) as TreePath[]
}

/** The packages that are not as they were recorded. None if nothing was. */
export function changedPackages(recorded: Packages, now: Packages): TreePath[] {
  if (pathsOf(recorded).length === 0) return []
  return pathsOf(now).filter((path) => now[path] !== GROUP && now[path] !== recorded[path])
}

export function samePackages(a: Packages, b: Packages): boolean {
  return JSON.stringify(a) === JSON.stringify(b)
}

/**
 * Finds the files that no install wrote: those newer than the last install, and those that changed
 * after `copiedAt` in a package that has not been installed anew since.
 */
export function findPatches(
  top: string,
  folders: readonly TreePath[],
  installedAt: number,
  copiedAt = 0,
): TreePath[] {
  const ofOldDistributions = new Set(
    distributionsIn(top, folders)
      .filter((each) => (statPath(top, childOf(each, 'RECORD'))?.ctimeMs ?? Infinity) <= copiedAt)
      .flatMap((each) => filesOf(top, each)),
  )
  const deadlineIn = (directory: TreePath, outer: number): number => {
    if (nameOf(directory) === 'node_modules') return installedAt
    const isPackage = /(^|\/)node_modules(\/@[^/]+)?$/.test(parentOf(directory))
    const manifest = isPackage && statPath(top, childOf(directory, 'package.json'))
    return manifest && manifest.ctimeMs <= copiedAt ? copiedAt : outer
  }
  const search = (directory: TreePath, outer: number): TreePath[] => {
    const deadline = deadlineIn(directory, outer)
    return entriesOf(top, directory).flatMap((entry) => {
      const path = childOf(directory, entry.name)
      if (entry.isDirectory()) return search(path, deadline)
      const stats = statPath(top, path)
      // Installers make a package's programs executable each time, so only a write counts there.
      const time = stats && (stats.mode & 0o100 ? stats.mtimeMs : changedAt(stats))
      return time && time > (ofOldDistributions.has(path) ? copiedAt : deadline) ? [path] : []
    })
  }
  return folders.flatMap((folder) => search(folder, installedAt))
}

/** A file's ctime also moves when any project on the machine links it from the manager's store. */
function changedAt({ nlink, mtimeMs, ctimeMs }: Stats): number {
  return nlink > 1 ? mtimeMs : ctimeMs
}

/** An unreadable directory counts as empty, and so as changed. */
function entriesOf(top: string, directory: TreePath): Dirent[] {
  const options = { encoding: 'latin1', withFileTypes: true } as const
  const entries = ifVisible(() => readdirSync(onDisk(top, directory), options)) ?? []
  return entries.filter(({ name }) => !isCache(childOf(directory, name)))
}
