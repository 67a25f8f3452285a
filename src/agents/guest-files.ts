// Files that we add to or edit in the user's own folders. None is ever one that Git tracks.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { exclude, unexclude } from '../git/repository/exclude.js'
import type { Repository } from '../git/repository/repository.js'
import { gitText } from '../git/repository/run.js'
import { listWorktrees } from '../git/worktrees.js'
import { writeDurably } from '../system/durable.js'
import { RefusedError, unlessAbsent } from '../system/errors.js'
import { shellWord } from '../system/shell-word.js'

const OURS = '# Added by git-hop-hyperion'

/** Replaces the content, keeping the mode and any symlink that leads to the file. */
export function rewriteFile(file: string, content: string | Buffer, newMode: number): void {
  const target = realLocation(file)
  const mode = unlessAbsent(() => statSync(target).mode)
  mkdirSync(dirname(target), { recursive: true })
  writeDurably(target, content, { mode: mode ?? newMode })
  if (mode !== undefined) chmodSync(target, mode)
}

/** Whether writing `file` would change a tracked file, or follow a symlink that came with one. */
export async function isTracked(repository: Repository, file: string): Promise<boolean> {
  const paths = [file, realLocation(file)].flatMap((each) => inTree(repository, each) ?? [])
  if (paths.length === 0) return false
  const tops = paths.map((path) => path.split('/')[0] ?? path)
  const tracked = await gitText(repository, [
    '--literal-pathspecs',
    'ls-files',
    '-z',
    '--',
    ...tops,
  ])
  return tracked.split('\0').some((each) => paths.some((path) => `${path}/`.startsWith(`${each}/`)))
}

/** False if a `.gitignore` has a `!` rule for `file`, since that outranks `.git/info/exclude`. */
export async function canKeepOutOfGit(repository: Repository, file: string): Promise<boolean> {
  const path = inTree(repository, realLocation(file))
  return path === undefined || !(await ignoreStatus(repository, path)).reincluded
}

/** Refuses a `file` that `keepOutOfGit` could not make Git ignore. Writes nothing. */
export async function requireIgnorable(repository: Repository, file: string): Promise<void> {
  if (await canKeepOutOfGit(repository, file)) return
  const path = relative(repository.root, realLocation(file))
  throw new RefusedError('cannot_ignore', `a .gitignore rule puts '${path}' back into Git`, {
    next: `remove the rule that 'git check-ignore -v ${shellWord(path)}' shows`,
  })
}

/** Makes Git ignore `file`, which need not exist yet. */
export async function keepOutOfGit(repository: Repository, file: string): Promise<void> {
  const path = inTree(repository, realLocation(file))
  if (path === undefined || (await ignoreStatus(repository, path)).ignored) return
  await requireIgnorable(repository, file)
  exclude(repository, entryFor(path))
}

/** Takes `keepOutOfGit` back, once no worktree has the file. */
export async function stopIgnoring(repository: Repository, file: string): Promise<void> {
  const path = inTree(repository, realLocation(file))
  if (path === undefined) return
  const roots = (await listWorktrees(repository)).map(({ root }) => root)
  const inUse = [repository.root, ...roots].some((root) => existsSync(join(root, path)))
  if (!inUse) unexclude(repository, entryFor(path))
}

/** The path from the top of the working tree; undefined outside it, and inside `.git`. */
function inTree({ root }: Repository, file: string): string | undefined {
  const path = relative(root, file)
  return /^(\.\.|\.git)(\/|$)/.test(path) ? undefined : path
}

/** Also for a file that does not exist yet, and for a symlink to one. */
function realLocation(file: string): string {
  const real = unlessAbsent(() => realpathSync(file))
  if (real) return real
  const path = join(realLocation(dirname(file)), basename(file))
  const isLink = unlessAbsent(() => lstatSync(path))?.isSymbolicLink()
  return isLink ? realLocation(resolve(dirname(path), readlinkSync(path))) : path
}

function entryFor(path: string): string {
  return `${OURS}\n/${path.replace(/[\\*?[ ]/g, '\\$&')}`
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
