// Makes a worktree's installation a copy of another, at the cost of the packages that differ. Files
// are shared only where the package manager shares them itself, by hard links to its store.
import { linkSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { cloneFile } from '../../../system/clone-file.js'
import { onDisk, pathFromText, type TreePath } from '../../../system/tree-path.js'
import { removeAll } from '../../checkout/files/folders.js'
import { type Checkouts, copyPath, hasParents } from '../copy.js'
import { localPackages, refreshLocalPackage } from './local-packages.js'
import { type CopyRecord, readRecord, writeRecord } from './records.js'
import { type Location, type Source, survey } from './sources.js'
import { GROUP, isCache, pathsOf } from './survey.js'

// The files in which installers write the project's absolute path: programs, and editable installs.
const NAMES_PROJECT =
  /(\.bin|\.venv\/bin)\/[^/]+$|\.(pth|egg-link)$|\/(__editable__|\.pnpm-workspace-state)[^/]*$|\/direct_url\.json$/
const MAX_SCRIPT_BYTES = 2 ** 20
// pnpm links the files of a `file:` package to the project's own sources.
const LINKED_TO_SOURCES = /\/\.pnpm\/[^/]*file\+/
// With this record, no other command takes a half-written folder for a new install.
const UNFINISHED = { copiedAt: 0, installedAt: Number.MAX_SAFE_INTEGER, packages: {}, origins: {} }

/**
 * Makes `own` a copy of `source`. Returns false, and the copy does not count, unless the source
 * `isIntact` afterwards. If this is cut short, the next call copies everything.
 */
export function copyPackages(source: Source, own: Source, isIntact: () => boolean): boolean {
  const { worktree, installation } = own
  const checkouts = { from: source.worktree.repository.root, to: worktree.repository.root }
  const record = readRecord(worktree, 'copies')?.[installation]
  const isCurrent = (path: TreePath): boolean => {
    const [theirs, ours] = [source.packages[path], own.packages[path]]
    if (!theirs || !ours) return false
    if (theirs === GROUP) return ours === GROUP
    return ours === record?.packages[path] && theirs === record.origins[path]
  }
  const going = pathsOf(own.packages).filter((path) => !isCurrent(path))
  const coming = pathsOf(source.packages).filter((path) => !isCurrent(path))
  const inputs = source.isDoubtful ? undefined : source.inputs
  if (going.length + coming.length === 0 && isDeepStrictEqual(record?.inputs, inputs)) return true

  setRecord(own, UNFINISHED)
  for (const path of going) removeAll(onDisk(checkouts.to, path))
  const copyFile = (path: TreePath): void => copyInstalledFile(checkouts, source, path)
  for (const path of coming) {
    if (source.packages[path] === GROUP) mkdirSync(onDisk(checkouts.to, path), { recursive: true })
    else copyPath({ ...checkouts, copyFile, skips: isCache }, path)
  }
  if (!isIntact()) return false
  const { packages, installedAt } = survey({ ...own, folders: source.folders })
  setRecord(own, {
    inputs,
    copiedAt: Date.now() + 1,
    installedAt,
    packages,
    origins: source.packages,
  })
  return true
}

export function removePackages(location: Location): void {
  if (location.folders.length === 0) return
  setRecord(location, UNFINISHED)
  const top = location.worktree.repository.root
  for (const folder of location.folders) if (hasParents(top, folder)) removeAll(onDisk(top, folder))
  setRecord(location, undefined)
}

/** Keeps an installation that was made in this worktree, and notes how it is now. */
export function adoptPackages(own: Source): void {
  const { inputs, installedAt, packages } = own
  const record = readRecord(own.worktree, 'copies')?.[own.installation]
  if (record?.installedAt === installedAt) return
  setRecord(own, { inputs, copiedAt: Date.now() + 1, installedAt, packages, origins: {} })
}

/** Brings the copies of the worktree's own sources up to date, in an installation that is recorded. */
export function refreshPackages(location: Location): void {
  const { worktree, installation, folders } = location
  const top = worktree.repository.root
  const record = readRecord(worktree, 'copies')?.[installation]
  const local = localPackages(top, folders)
  if (!record || local.length === 0) return
  setRecord(location, UNFINISHED)
  for (const each of local) refreshLocalPackage(top, each)
  const { packages, installedAt } = survey(location)
  setRecord(location, { ...record, copiedAt: Date.now() + 1, installedAt, packages })
}

function setRecord({ worktree, installation }: Location, record: CopyRecord | undefined): void {
  writeRecord(worktree, 'copies', { ...readRecord(worktree, 'copies'), [installation]: record })
}

function copyInstalledFile({ from, to }: Checkouts, { manager }: Source, path: TreePath): void {
  const [original, copy] = [onDisk(from, path), onDisk(to, path)]
  const { nlink, size, mode } = lstatSync(original)
  if (NAMES_PROJECT.test(path) && size <= MAX_SCRIPT_BYTES) {
    const text = readFileSync(original, 'latin1')
    const moved = text.includes('\0') ? text : withPathReplaced(text, from, to)
    if (moved !== text) return writeFileSync(copy, moved, { encoding: 'latin1', mode, flag: 'wx' })
  }
  try {
    if (manager.linksFiles && nlink > 1 && !LINKED_TO_SOURCES.test(path))
      return linkSync(original, copy)
  } catch {
    // The worktree is on another file system, or the file is another user's.
  }
  cloneFile(original, copy)
}

function withPathReplaced(text: string, from: string, to: string): string {
  const [before, after] = [pathFromText(from), pathFromText(to)]
  return text
    .split(before)
    .reduce((done, rest) => done + (/^($|[\s/'":])/.test(rest) ? after : before) + rest)
}
