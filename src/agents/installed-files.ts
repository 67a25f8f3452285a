// How the installers write files in the user's own folders, and keep those files out of Git.
import * as fs from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { exclude, unexclude } from '../git/repository/exclude.js'
import type { Repository } from '../git/repository/repository.js'
import { gitText } from '../git/repository/run.js'
import { listWorktrees } from '../git/worktrees.js'
import { writeDurably } from '../system/durable.js'
import { RefusedError, unlessAbsent } from '../system/errors.js'
import { shellWord } from '../system/shell-word.js'

const EXCLUDE_COMMENT = '# Added by git-hop-hyperion'

/** Replaces a file's content, keeping its mode and any symlink that leads to it. */
export function rewriteFile(file: string, content: string | Buffer, modeIfNew: number): void {
  const target = realPathOf(file)
  const mode = unlessAbsent(() => fs.statSync(target).mode)
  fs.mkdirSync(dirname(target), { recursive: true })
  writeDurably(target, content, { mode: mode ?? modeIfNew })
  if (mode !== undefined) fs.chmodSync(target, mode)
}

/** Deletes a file, its entry in `.git/info/exclude`, and the settings folders that it leaves empty. */
export async function deleteInstalled(file: string, repository?: Repository): Promise<void> {
  fs.rmSync(file)
  const isEmpty = (folder: string): boolean =>
    fs.lstatSync(folder).isDirectory() && fs.readdirSync(folder).length === 0
  for (let folder = dirname(file); isEmpty(folder); folder = dirname(folder)) {
    fs.rmdirSync(folder)
    if (basename(folder).startsWith('.')) break
  }
  if (repository) await stopIgnoring(repository, file)
}

/** Whether a change to `file` would reach others through Git. */
export async function isShared(repository: Repository, file: string): Promise<boolean> {
  return (await isTracked(repository, file)) || !(await canKeepOutOfGit(repository, file))
}

/** Whether writing `file` would change a tracked file, or follow a tracked symlink. */
export async function isTracked(repository: Repository, file: string): Promise<boolean> {
  const paths = [file, realPathOf(file)].flatMap((each) => worktreePath(repository, each) ?? [])
  if (paths.length === 0) return false
  const topFolders = paths.map((path) => path.split('/')[0] ?? path)
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--', ...topFolders]
  const tracked = await gitText(repository, args)
  return tracked.split('\0').some((each) => paths.some((path) => `${path}/`.startsWith(`${each}/`)))
}

/** False if a `.gitignore` has a `!` rule for `file`, since that outranks `.git/info/exclude`. */
async function canKeepOutOfGit(repository: Repository, file: string): Promise<boolean> {
  const path = worktreePath(repository, realPathOf(file))
  return path === undefined || !(await ignoreStatus(repository, path)).reincluded
}

/** Refuses a `file` that `keepOutOfGit` could not make Git ignore. Writes nothing. */
export async function requireIgnorable(repository: Repository, file: string): Promise<void> {
  if (await canKeepOutOfGit(repository, file)) return
  const path = relative(repository.root, realPathOf(file))
  throw new RefusedError('cannot_ignore', `a .gitignore rule puts '${path}' back into Git`, {
    next: `remove the rule that 'git check-ignore -v ${shellWord(path)}' shows`,
  })
}

/** False for a file that a symlink leads out of the worktree. */
export async function isIgnored(repository: Repository, file: string): Promise<boolean> {
  const path = worktreePath(repository, realPathOf(file))
  return path !== undefined && (await ignoreStatus(repository, path)).ignored
}

/** Makes Git ignore `file`, which need not exist yet. */
export async function keepOutOfGit(repository: Repository, file: string): Promise<void> {
  const path = worktreePath(repository, realPathOf(file))
  if (path === undefined || (await ignoreStatus(repository, path)).ignored) return
  await requireIgnorable(repository, file)
  exclude(repository, excludeEntry(path))
}

/** Undoes `keepOutOfGit`, unless a worktree still has the file: they all share one exclude file. */
export async function stopIgnoring(repository: Repository, file: string): Promise<void> {
  const path = worktreePath(repository, realPathOf(file))
  if (path === undefined) return
  const roots = (await listWorktrees(repository)).map(({ root }) => root)
  const inUse = [repository.root, ...roots].some((root) => fs.existsSync(join(root, path)))
  if (!inUse) unexclude(repository, excludeEntry(path))
}

/** A file's path from the top of the worktree; undefined outside it, and inside `.git`. */
function worktreePath({ root }: Repository, file: string): string | undefined {
  const path = relative(root, file)
  return /^(\.\.|\.git)(\/|$)/.test(path) ? undefined : path
}

/** Resolves symlinks as `realpath` does, even where the file or a link's target does not exist. */
function realPathOf(file: string): string {
  const real = unlessAbsent(() => fs.realpathSync(file))
  if (real) return real
  const path = join(realPathOf(dirname(file)), basename(file))
  const isLink = unlessAbsent(() => fs.lstatSync(path))?.isSymbolicLink()
  return isLink ? realPathOf(resolve(dirname(path), fs.readlinkSync(path))) : path
}

function excludeEntry(path: string): string {
  return `${EXCLUDE_COMMENT}\n/${path.replace(/[\\*?[ ]/g, '\\$&')}`
}

async function ignoreStatus(
  repository: Repository,
  path: string,
): Promise<{ ignored: boolean; reincluded: boolean }> {
  const args = ['check-ignore', '--verbose', '--no-index', '--stdin', '-z']
  const rule = await gitText(repository, args, { input: `./${path}`, expect: [1] })
  const [source = '', , pattern] = rule.split('\0')
  const negated = pattern?.startsWith('!') ?? false
  // The path of the user's global ignore file, which may have the same name, is absolute.
  const inGitignore = basename(source) === '.gitignore' && !isAbsolute(source)
  return { ignored: !!pattern && !negated, reincluded: negated && inGitignore }
}
