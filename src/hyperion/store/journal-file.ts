// `.hyperion/checkpoints/<id>/journal.json`: a checkpoint's public record, and all that Hyperion
// keeps in the worktree. Each is a copy of what store.db holds, and nothing is decided from it.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { LowSync } from 'lowdb'
import { DataFileSync } from 'lowdb/node'
import { readRef } from '../../git/refs/read.js'
import type { Location } from '../../git/repository/discovery.js'
import type { Repository } from '../../git/repository/repository.js'
import { gitSync } from '../../git/repository/run-sync.js'

import type { TreePath } from '../../system/tree-path.js'
import { realDirectories, statPath } from '../../worktree/files/read-entry.js'
import { ensureIgnoredFolder } from '../../worktree/ignored-folder.js'
import { journalText } from './journal-layout.js'

export const JOURNAL_VERSION = 1
const JOURNALS = '.hyperion/checkpoints'
export const DRAFT_NAME = '.journal.json.tmp'
const IGNORE_FILE = '.hyperion/.gitignore'

/**
 * Why a checkpoint was taken. `asked`: by the user. `step`: before or after an agent's tool call.
 * `redo`: to save what a restore replaced.
 */
export type Origin = 'asked' | 'run' | 'turn-start' | 'step' | 'turn-end' | 'redo'

export interface Journal {
  version: number
  checkpointId: string
  createdAt: string
  strategy: 'pure-manifest'
  status: 'active' | 'promoted'
  workspaceRoot: string
  gitHead: string | null
  parent: string | null
  origin: Origin
  /** A label may be a prompt, so none is given here. */
  label: null
  agent: string | null
  session: string | null
  ignoredPatterns: string[]
  baseline: { files: number; gitTracked: number }
  dirty: { created: number; modified: number; deleted: number }
}

/** Whether `git stash -a` may have taken the journals away. Runs no Git. */
export function mayBeStashed(repository: Repository): boolean {
  return !existsSync(`${repository.root}/${IGNORE_FILE}`) && !!readRef(repository, 'refs/stash')
}

/** Our files that a stash holds. They must stay absent: `git stash pop` fails if one exists. */
export function stashedFiles(repository: Repository): Set<string> {
  if (!mayBeStashed(repository)) return new Set()
  const lines = (...args: string[]): string[] =>
    gitSync(['--git-dir', repository.gitDir, ...args], repository.env)?.split('\n') ?? []
  // A stash's third parent holds its untracked files.
  const commits = lines('rev-list', '--walk-reflogs', '--parents', 'refs/stash', '--').flatMap(
    (line) => line.split(' ')[3] ?? [],
  )
  const list = ['ls-tree', '-r', '--name-only', '--full-tree']
  return new Set(commits.flatMap((commit) => lines(...list, commit, '.hyperion')))
}

export function ensureJournalsFolder(location: Location, stashed: Set<string>): void {
  ensureIgnoredFolder(location, '.hyperion', { withIgnoreFile: !stashed.has(IGNORE_FILE) })
}

/** Writes the journal unless it is there as it should be, or is among the `stashed` files. */
export function writeJournal(location: Location, journal: Journal, stashed: Set<string>): void {
  const { root } = location
  const folder = `${JOURNALS}/${journal.checkpointId}`
  const file = `${root}/${folder}/journal.json`
  const text = journalText(root, journal)
  const isThere = isRealFolder(root, folder) && lstatSync(file, { throwIfNoEntry: false })?.isFile()
  if (isThere && readFileSync(file, 'utf8') === text) return
  if (!isThere && stashed.has(`${folder}/journal.json`)) return

  ensureJournalsFolder(location, stashed)
  makeFolder(root, JOURNALS)
  const isNew = makeFolder(root, folder)
  if (isNew && stashed.has(IGNORE_FILE))
    writeFileSync(`${root}/${folder}/.gitignore`, '*\n', { flag: 'wx' })
  // lowdb writes a draft and renames it. Neither name may be a symlink or a directory.
  if (!isNew) rmSync(`${root}/${folder}/${DRAFT_NAME}`, { recursive: true, force: true })
  if (!isNew && !isThere) rmSync(file, { recursive: true, force: true })
  const adapter = new DataFileSync<Journal>(file, { parse: JSON.parse, stringify: () => text })
  new LowSync(adapter, journal).write()
  chmodSync(file, 0o600)
}

/** The names of the journals' folders. */
export function journalIds({ root }: Location): string[] {
  return isRealFolder(root, JOURNALS) ? readdirSync(`${root}/${JOURNALS}`) : []
}

/** A journal's folder; undefined if it is absent, or if the way to it has a symlink. */
export function journalFolder({ root }: Location, id: string): string | undefined {
  return isRealFolder(root, `${JOURNALS}/${id}`) ? `${root}/${JOURNALS}/${id}` : undefined
}

function isRealFolder(root: string, folder: string): boolean {
  return realDirectories(root)(folder as TreePath) !== undefined
}

/** Replaces a symlink that is in the way, and never follows it. Returns whether the folder is new. */
function makeFolder(root: string, folder: string): boolean {
  const found = statPath(root, folder as TreePath)
  if (found?.isDirectory()) return false
  if (found) rmSync(`${root}/${folder}`)
  mkdirSync(`${root}/${folder}`, 0o700)
  return true
}
