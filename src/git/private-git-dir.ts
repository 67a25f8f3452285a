// A private Git directory for a linked worktree. Programs that run in the worktree meanwhile find a
// branch checked out, with the repository's objects, refs and settings. Whatever they write stays
// private: the refs and the config are copies, and the objects are borrowed as an alternate.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { writeDurably } from '../system/durable.js'
import { pathsIn } from '../system/folder.js'
import { readIfPresent } from '../system/read-file.js'
import { pathFromText, pathText, type TreePath } from '../system/tree-path.js'
import { indexFile } from './index/index-reader.js'
import { readConfig } from './repository/config.js'
import { copyKeepingTime } from './repository/draft-lock.js'
import { SHA_1 } from './repository/object-format.js'
import { objectFormatOf, type Repository } from './repository/repository.js'
import { git, gitRecords } from './repository/run.js'

export interface PrivateHead {
  /** A full ref name. */
  branch: string
  /** The branch's commit, unless it has none, and then those that are being merged into it. */
  parents: readonly string[]
}

/** Each ref's object, or `ref: NAME` for a symbolic one. Names are bytes, as latin1. */
type Refs = Map<string, string>

const FOLDER = 'hooks.git'
const VISIBLE_REFS = ['heads', 'remotes', 'tags', 'notes', 'replace'].map((name) => `refs/${name}`)

/** What Git and Hop keep in a Git directory. Anything else, such as `hooks`, is shared by a link. */
const NOT_SHARED =
  /^([A-Z_]+|objects|refs|reftable|logs|info|worktrees|modules|shallow|sequencer|commondir|gitdir|locked|hooks\.git|(packed-refs|index|sharedindex|config|rebase-|gc\.|fsmonitor|hop|hyperion).*|.*\.(lock|hop-draft))$/

const NOT_COPIED = /^(include(if)?\.|extensions\.|core\.(bare|worktree|repositoryformatversion)$)/

/**
 * While `use` runs, the worktree's `.git` is a symlink to a private Git directory, so that paths such
 * as `.git/hooks` work too. A kill leaves it so, and the worktree is then no longer linked. Also
 * returns the refs that were written there, which are lost.
 */
export async function withPrivateGitDir<T>(
  checkout: Repository,
  worktree: Repository,
  head: PrivateHead,
  use: (repository: Repository) => Promise<T>,
): Promise<{ result: T; droppedRefs: string[] }> {
  const gitDir = join(worktree.gitDir, FOLDER)
  const repository = { ...worktree, gitDir, commonDir: gitDir }
  const pointer = join(worktree.root, '.git')
  const original = readFileSync(pointer)
  const [refs, config] = await Promise.all([visibleRefs(checkout), localConfig(checkout)])
  const [tip] = head.parents
  if (tip) refs.set(pathFromText(head.branch), tip)
  else refs.delete(pathFromText(head.branch))
  try {
    layOut(worktree, gitDir, { config, ...refFiles(head, refs) })
    rmSync(pointer)
    symlinkSync(gitDir, pointer)
    const result = await use(repository)
    const written = [...(await visibleRefs(repository))].filter(
      ([name, value]) => refs.get(name) !== value && !name.startsWith('refs/remotes/'),
    )
    return { result, droppedRefs: written.map(([name]) => pathText(name as TreePath)) }
  } finally {
    writeDurably(pointer, original, { sync: false, mode: 0o666 })
    rmSync(gitDir, { recursive: true, force: true })
  }
}

/** Whether the worktree with this Git directory is using a private one, or was when it was killed. */
export function hasPrivateGitDir(gitDir: string): boolean {
  return existsSync(join(gitDir, FOLDER))
}

/** Copies those of these objects that only the private Git directory has. */
export async function importObjects(
  from: Repository,
  to: Repository,
  oids: readonly string[],
): Promise<void> {
  if (oids.length === 0) return
  const args = ['pack-objects', '--quiet', '--local', '--window=0', '--stdout']
  const { stdout } = await git(from, args, { input: `${oids.join('\n')}\n` })
  await git(to, ['unpack-objects', '-q'], { input: stdout })
}

/** The content of `files` is bytes, as latin1. */
function layOut(worktree: Repository, gitDir: string, files: Record<string, string>): void {
  const { commonDir } = worktree
  const write = (name: string, content: Buffer | undefined): void => {
    if (!content) return
    const file = join(gitDir, pathText(name as TreePath))
    mkdirSync(dirname(file), { recursive: true })
    writeDurably(file, content, { sync: false })
  }
  rmSync(gitDir, { recursive: true, force: true })
  mkdirSync(join(gitDir, 'refs/heads'), { recursive: true, mode: 0o700 })
  for (const [name, text] of Object.entries(files)) write(name, Buffer.from(text, 'latin1'))
  // The path is relative, since a line of this file cannot hold every name of a folder.
  write('objects/info/alternates', Buffer.from('../../../../objects\n'))
  for (const name of ['shallow', 'info/exclude', 'info/attributes', 'info/grafts']) {
    write(name, readIfPresent(join(commonDir, name)))
  }
  write('info/sparse-checkout', readIfPresent(join(worktree.gitDir, 'info/sparse-checkout')))
  copyKeepingTime(indexFile(worktree), indexFile({ gitDir }))
  const shared = [commonDir, worktree.gitDir]
    .flatMap(pathsIn)
    .filter((path) => !NOT_SHARED.test(basename(path)))
  for (const [name, path] of new Map(shared.map((path) => [basename(path), path]))) {
    symlinkSync(path, join(gitDir, name))
  }
}

function refFiles({ branch, parents }: PrivateHead, refs: Refs): Record<string, string> {
  const files: Record<string, string> = { HEAD: `ref: ${pathFromText(branch)}\n` }
  if (parents.length > 1) files.MERGE_HEAD = `${parents.slice(1).join('\n')}\n`
  let packed = ''
  for (const [name, value] of refs) {
    if (value.startsWith('ref: ')) files[name] = `${value}\n`
    else packed += `${value} ${name}\n`
  }
  return { ...files, 'packed-refs': packed }
}

async function visibleRefs(repository: Repository): Promise<Refs> {
  const format = '--format=%(refname) %(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end)'
  const { stdout } = await git(repository, ['for-each-ref', format, ...VISIBLE_REFS])
  const lines = stdout.toString('latin1').matchAll(/^([^ ]+) (.*)\n/gm)
  return new Map(Array.from(lines, ([, name, value]) => [name!, value!]))
}

/** The checkout's own settings as one file, with what they include written out. */
async function localConfig(checkout: Repository): Promise<string> {
  const args = ['config', '--list', '--show-scope', '--includes', '-z']
  const records = await gitRecords(checkout, args, { verbatim: true })
  const format = objectFormatOf(checkout)
  const settings = records.filter(
    (record, index) =>
      /^(local|worktree)$/.test(records[index - 1] ?? '') &&
      !NOT_COPIED.test(record.split('\n')[0]!),
  )
  const own = ['core.fsmonitor\nfalse', 'gc.auto\n0', 'maintenance.auto\nfalse']
  // Git LFS may have no folder to link to yet, and a file that a hook stages must outlive this one.
  const storage = (await readConfig(checkout)).path('lfs.storage') ?? 'lfs'
  own.push(`lfs.storage\n${pathFromText(resolve(checkout.commonDir, storage))}`)
  if (format !== SHA_1)
    own.push('core.repositoryformatversion\n1', `extensions.objectformat\n${format.name}`)
  // A remote's relative path starts at the checkout.
  const fromCheckout = (record: string): string =>
    record.replace(/^remote\..*url\n(?=\.\.?\/)/, (key) => `${key}${pathFromText(checkout.root)}/`)
  return [...settings.map(fromCheckout), ...own].map(configSection).join('')
}

/** One record of `git config --list -z`, in the syntax of a config file. */
function configSection(record: string): string {
  const [, section, subsection, name, value] =
    /^([^.]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(record)!
  const quoted = (text: string): string =>
    `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  const header = subsection === undefined ? section : `${section} ${quoted(subsection)}`
  return `[${header}]\n\t${name}${value === undefined ? '' : ` = ${quoted(value)}`}\n`
}
