// Linked worktrees. Git checks out their files. Their entries, the folders in `.git/worktrees` by
// which Git knows of them, are made and removed here, each in one rename.
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { syncTogether, writeDurably } from '../system/durable.js'
import { CommandError, errorCode, unlessAbsent } from '../system/errors.js'
import { readIfPresent } from '../system/read-file.js'
import { type Location, repositoryAt } from './repository/discovery.js'
import { gitDirAsSpelled, type Repository, SPELLING_FILE } from './repository/repository.js'
import { gitFileMode, makeGitFolder, writeGitFile } from './repository/permissions.js'
import { gitSyncIn, keepsRefsInFiles, type RefsLocation } from './repository/ref-storage.js'
import { PRIVATE_REF_SETTINGS } from './repository/run-sync.js'
import { git, gitText } from './repository/run.js'
import { WHOLE_INDEX } from './index/scratch-index.js'

/** What a new worktree takes over from the one that it is made from. */
export const INHERITED = ['info/sparse-checkout', 'config.worktree']
const NO_SUCH_WORKTREE = 'no-such-worktree'
const KEY_ABSENT = 5
const HEAD_OF_REFTABLE = 'ref: refs/heads/.invalid\n'

/**
 * Registers an empty, detached worktree, under the last part of its path, in one rename. Killed half
 * way, `git worktree add` leaves an entry that stops `git gc` and `git fsck`.
 */
export async function addWorktree(from: Repository, path: string, commit: string): Promise<void> {
  requireOneMount(from)
  const [entry, draft] = [entryOf(from, basename(path)), draftOf(from, basename(path))]
  // Not recursive, so that this cannot bring back a repository that has just been deleted.
  for (const folder of [dirname(path), path]) if (!existsSync(folder)) mkdirSync(folder)
  if (keepsRefsInFiles(from)) makeGitFolder(from, `${draft}/refs`)
  else startReftable(from, draft, commit)
  const files: Record<string, string | Buffer> = {
    [`${draft}/HEAD`]: keepsRefsInFiles(from) ? `${commit}\n` : HEAD_OF_REFTABLE,
    [`${draft}/commondir`]: '../..\n',
    [`${draft}/gitdir`]: `${path}/.git\n`,
  }
  for (const name of INHERITED) {
    const content = readIfPresent(join(from.gitDir, name))
    if (content) files[join(draft, name)] = content
  }
  for (const [file, content] of Object.entries(files)) writeGitFile(from, file, content)
  writeFileSync(`${path}/.git`, `gitdir: ${entry}\n`)
  // As `git worktree add` does: inherited, these two would misplace the new working tree.
  const config = join(draft, 'config.worktree')
  for (const key of config in files ? ['core.bare', 'core.worktree'] : []) {
    await git(from, ['config', '--file', config, '--unset-all', key], { expect: [KEY_ABSENT] })
  }
  rememberSpelling(from, draft)
  await syncTogether([...Object.keys(files), `${path}/.git`])
  // Only now, since `git gc` removes `worktrees` while it is empty.
  makeGitFolder(from, dirname(entry))
  renameSync(draft, entry)
}

/** Lets commands in the worktree whose Git folder is `entry` see `from`'s settings as its caller does. */
export function rememberSpelling(from: Repository, entry: string): void {
  const [file, spelled] = [join(entry, SPELLING_FILE), gitDirAsSpelled(from)]
  rmSync(file, { force: true })
  if (spelled !== from.gitDir) writeGitFile(from, file, spelled)
}

/**
 * Refuses if `.git/worktrees` is a mount of its own, as in some sandboxes: an entry could then be
 * neither added nor removed by a rename. Writes nothing.
 */
export function requireOneMount(location: Location): void {
  try {
    // Linux compares the two mounts before it finds that there is no such file.
    renameSync(draftOf(location, NO_SUCH_WORKTREE), entryOf(location, NO_SUCH_WORKTREE))
  } catch (cause) {
    if (errorCode(cause) !== 'EXDEV') return
    const message = `'${location.commonDir}/worktrees' is mounted apart from the folder that holds it`
    throw new CommandError('no_access', message, {
      next: "run the command outside the sandbox: in Claude Code, add 'git hop *' to sandbox.excludedCommands",
      cause,
    })
  }
}

/** Lays out an entry as gitrepository-layout and reftable describe it, and has Git write its HEAD. */
function startReftable(from: Repository, draft: string, commit: string): void {
  const files = { HEAD: HEAD_OF_REFTABLE, commondir: '..\n', 'refs/heads': '' }
  for (const [name, content] of Object.entries(files))
    writeGitFile(from, join(draft, name), content)
  rmSync(join(draft, 'reftable'), { recursive: true, force: true })
  makeGitFolder(from, join(draft, 'reftable'))
  setHeadByGit({ ...from, gitDir: draft }, commit)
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
  const [entry, draft] = [entryOf(location, name), draftOf(location, name)]
  if (existsSync(entry)) requireOneMount(location)
  rmSync(draft, { recursive: true, force: true })
  try {
    if (existsSync(entry)) unlessAbsent(() => renameSync(entry, draft))
  } catch (cause) {
    if (errorCode(cause) !== 'EXDEV') throw cause
    // overlayfs renames no folder of a lower layer. Git overlooks an entry that lacks this file.
    rmSync(join(entry, 'gitdir'), { force: true })
  }
  for (const folder of [draft, entry]) rmSync(folder, { recursive: true, force: true })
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
  return existsSync(join(entryOf(location, name), 'locked'))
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
    gitText(checkout, ['status', '--porcelain', '--untracked-files=normal'], { starts: 'filters' }),
    gitText(checkout, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags']),
  ])
  return answers.some(Boolean)
}

/** A worktree's own Git folder. */
function entryOf({ commonDir }: Location, name: string): string {
  return join(commonDir, 'worktrees', name)
}

/** Where an entry lies, unseen by Git, while it is made or deleted. */
function draftOf({ commonDir }: Location, name: string): string {
  return join(commonDir, `${name}.hop-draft`)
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
