// Linked worktrees. Git checks out their files. Their entries, the folders in `.git/worktrees` by
// which Git knows of them, are made and removed here. Git overlooks an entry that lacks its `gitdir`
// file, so that file comes last and goes first. Nothing is renamed into or out of `.git/worktrees`,
// which some sandboxes mount apart.
//
// Claude Code's sandbox keeps that folder read-only. An entry made in that sandbox goes into
// `.git/hop-worktrees`: Git works in such a worktree, but no other worktree lists it or reads it.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { syncTogether, writeDurably } from '../system/durable.js'
import { pathsIn } from '../system/folder.js'
import { readIfPresent } from '../system/read-file.js'
import { isReadOnly } from '../system/read-only.js'
import { type Location, repositoryAt } from './repository/discovery.js'
import { gitDirAsSpelled, type Repository, SPELLING_FILE } from './repository/repository.js'
import { gitFileMode, makeGitFolder, writeGitFile } from './repository/permissions.js'
import { gitSyncIn, keepsRefsInFiles, type RefsLocation } from './repository/ref-storage.js'
import { PRIVATE_REF_SETTINGS } from './repository/run-sync.js'
import { git, gitText } from './repository/run.js'
import { WHOLE_INDEX } from './index/scratch-index.js'
import { hasEdits } from './index/status.js'

/** What a new worktree takes over from the one that it is made from. */
const INHERITED = ['info/sparse-checkout', 'config.worktree']
/** git-crypt looks for its keys in each worktree's own Git folder. */
const GIT_CRYPT = 'git-crypt'
const LISTED = 'worktrees'
const UNLISTED = 'hop-worktrees'
const KEY_ABSENT = 5
const HEAD_OF_REFTABLE = 'ref: refs/heads/.invalid\n'

/**
 * Registers an empty, detached worktree, under the last part of its path. Killed half way,
 * `git worktree add` leaves an entry that stops `git gc` and `git fsck`.
 */
export async function addWorktree(from: Repository, path: string, commit: string): Promise<void> {
  const entry = join(from.commonDir, canListWorktrees(from) ? LISTED : UNLISTED, basename(path))
  const [lock, backLinkDraft] = [join(entry, 'locked'), join(entry, 'gitdir.draft')]
  // Not recursive, so that this cannot bring back a repository that has just been deleted.
  for (const folder of [dirname(path), path]) if (!existsSync(folder)) mkdirSync(folder)
  // The lock keeps `git worktree prune` away from the unfinished entry.
  writeGitFile(from, lock, 'initializing')
  const files: Record<string, string | Buffer> = {
    [`${entry}/HEAD`]: keepsRefsInFiles(from) ? `${commit}\n` : HEAD_OF_REFTABLE,
    [`${entry}/commondir`]: '../..\n',
    [backLinkDraft]: `${path}/.git\n`,
  }
  for (const name of INHERITED) {
    const content = readIfPresent(join(from.gitDir, name))
    if (content) files[join(entry, name)] = content
  }
  for (const [file, content] of Object.entries(files)) writeGitFile(from, file, content)
  writeFileSync(`${path}/.git`, `gitdir: ${entry}\n`)
  // As `git worktree add` does: inherited, these two would misplace the new working tree.
  const config = join(entry, 'config.worktree')
  for (const key of config in files ? ['core.bare', 'core.worktree'] : []) {
    await git(from, ['config', '--file', config, '--unset-all', key], { expect: [KEY_ABSENT] })
  }
  if (keepsRefsInFiles(from)) makeGitFolder(from, `${entry}/refs`)
  else startReftable(from, entry, commit)
  const keys = join(from.gitDir, GIT_CRYPT)
  if (existsSync(`${keys}/keys`)) symlinkSync(relative(entry, keys), join(entry, GIT_CRYPT))
  rememberSpelling(from, entry)
  await syncTogether([...Object.keys(files), `${path}/.git`])
  rmSync(lock)
  renameSync(backLinkDraft, join(entry, 'gitdir'))
}

/** Whether a worktree's sparse patterns, config and git-crypt keys are as a new one's would be. */
export function inheritsAsNew(from: Location, worktree: Location): boolean {
  const inherited = ({ gitDir }: Location): string =>
    INHERITED.map((file) => readIfPresent(join(gitDir, file))?.toString('latin1')).join('\0')
  // A link that leads to no keys shows that the files were decrypted before `git-crypt lock`.
  const wasUnlocked = !!lstatSync(join(worktree.gitDir, GIT_CRYPT), { throwIfNoEntry: false })
  const isUnlocked = existsSync(join(from.gitDir, GIT_CRYPT, 'keys'))
  return inherited(from) === inherited(worktree) && wasUnlocked === isUnlocked
}

/** Lets commands in the worktree whose Git folder is `entry` see `from`'s settings as its caller does. */
export function rememberSpelling(from: Repository, entry: string): void {
  const [file, spelled] = [join(entry, SPELLING_FILE), gitDirAsSpelled(from)]
  rmSync(file, { force: true })
  if (spelled !== from.gitDir) writeGitFile(from, file, spelled)
}

/** Lays out an entry's refs as the reftable format describes them, and has Git write its HEAD. */
function startReftable(from: Repository, entry: string, commit: string): void {
  writeGitFile(from, join(entry, 'refs/heads'), '')
  makeGitFolder(from, join(entry, 'reftable'))
  setHeadByGit({ ...from, gitDir: entry }, commit)
}

function setHeadByGit(worktree: RefsLocation, commit: string): void {
  gitSyncIn(worktree, [...PRIVATE_REF_SETTINGS, 'update-ref', '--no-deref', 'HEAD', commit])
}

/** Writes a new worktree's files and index. */
export async function populateWorktree(worktree: Repository, tree: string): Promise<void> {
  const settings = [...WHOLE_INDEX, '-c', 'checkout.workers=0']
  const args = [...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree]
  await git(worktree, args, { starts: 'filters' })
}

/** Makes Git forget a worktree. Unlike `git worktree prune`, this touches no other. */
export function unregisterWorktree(location: Location, name: string): void {
  const entry = entryOf(location, name)
  for (const path of [join(entry, 'gitdir'), entry]) rmSync(path, { recursive: true, force: true })
}

/** Whether the checkout at `path` and this repository's worktree `name` name each other. */
export function isLinked(location: Location, name: string, path: string): boolean {
  const gitDir = entryOf(location, name)
  const backLink = readIfPresent(join(gitDir, 'gitdir'))?.toString().trimEnd() ?? ''
  return repositoryAt(path)?.gitDir === gitDir && resolve(gitDir, backLink) === join(path, '.git')
}

/** Links a worktree and its entry anew. `git worktree repair` in a copy takes the original's. */
export function relinkWorktree(location: Location, name: string, path: string): void {
  const gitDir = entryOf(location, name)
  writeDurably(join(gitDir, 'gitdir'), `${join(path, '.git')}\n`, { mode: 0o666 })
  writeDurably(join(path, '.git'), `gitdir: ${gitDir}\n`, { mode: 0o666 })
}

export function isWorktreeLocked(location: Location, name: string): boolean {
  // An entry without `gitdir` is one that a kill left unfinished, with the lock of `addWorktree`.
  return ['locked', 'gitdir'].every((file) => existsSync(join(entryOf(location, name), file)))
}

/** Moves HEAD alone, leaving any branch that it was on where it is. */
export function detachHead(worktree: RefsLocation, commit: string): void {
  if (!keepsRefsInFiles(worktree)) return setHeadByGit(worktree, commit)
  const head = join(worktree.gitDir, 'HEAD')
  writeDurably(head, `${commit}\n`, { sync: false, mode: 0o666 })
  chmodSync(head, gitFileMode(worktree))
}

/** Whether a checkout has changes, or commits that no remote has. */
export async function holdsUnsharedWork(checkout: Repository): Promise<boolean> {
  const answers = await Promise.all([
    hasEdits(checkout),
    gitText(checkout, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags']),
  ])
  return answers.some(Boolean)
}

/** A worktree's own Git folder. */
export function entryOf(location: Location, name: string): string {
  return join(location.commonDir, isUnlisted(location, name) ? UNLISTED : LISTED, name)
}

/** The Git folders of all linked worktrees, with those that Git does not list. */
export function allEntries({ commonDir }: Location): string[] {
  return [LISTED, UNLISTED].flatMap((folder) => pathsIn(join(commonDir, folder)))
}

/** Whether this process can change and remove the worktree's entry. */
export function canChangeWorktree(location: Location, name: string): boolean {
  return isUnlisted(location, name) || canListWorktrees(location)
}

function canListWorktrees({ commonDir }: Location): boolean {
  return !isReadOnly(join(commonDir, LISTED))
}

function isUnlisted({ commonDir }: Location, name: string): boolean {
  return existsSync(join(commonDir, UNLISTED, name))
}

/** Every worktree of the repository, with the full name of the branch that it has checked out. */
export async function listWorktrees(
  repository: Repository,
): Promise<{ root: string; ref: string | undefined }[]> {
  const listing = await gitText(repository, ['worktree', 'list', '--porcelain', '-z'])
  return listing
    .split('\0\0')
    .slice(0, -1)
    .map((record) => {
      const fields = record.split('\0')
      const valueOf = (name: string): string | undefined =>
        fields.find((field) => field.startsWith(`${name} `))?.slice(name.length + 1)
      return { root: valueOf('worktree')!, ref: valueOf('branch') }
    })
}
