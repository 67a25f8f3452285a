import { whileMayPrompt } from '../../system/command-scope.js'
import { CommandError, errorCode } from '../../system/errors.js'
import type { Repository } from '../repository/repository.js'
import { git, gitText } from '../repository/run.js'
import { openObjects, readObject } from './objects.js'

export interface Commit {
  tree: string
  parents: string[]
  message: string
}

export async function readCommit(repository: Repository, oid: string): Promise<Commit> {
  const text = (await readObject(repository, 'commit', oid)).toString()
  const end = text.indexOf('\n\n')
  const header = end < 0 ? text : text.slice(0, end)
  return {
    tree: header.slice('tree '.length, 'tree '.length + oid.length),
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map((match) => match[1]!),
    message: end < 0 ? '' : text.slice(end + 2),
  }
}

export function hopIdentity(time: number): string {
  return `Hop <hop@localhost> ${Math.floor(time / 1000)} +0000`
}

/** A commit of Hop's own: it needs no identity, is never signed, and starts no program. */
export async function writePrivateCommit(
  repository: Repository,
  { tree, parents, message }: Commit,
  time = Date.now(),
): Promise<string> {
  const people = `author ${hopIdentity(time)}\ncommitter ${hopIdentity(time)}`
  return writeCommit(repository, { tree, parents, message: `${message}\n` }, people)
}

/** An unsigned copy with another tree and parents. Author, committer and message stay. */
export async function copyCommit(
  repository: Repository,
  oid: string,
  { tree, parents }: Omit<Commit, 'message'>,
): Promise<string> {
  const original = await readObject(repository, 'commit', oid)
  const { message } = await readCommit(repository, oid)
  const people = /^author .*\ncommitter .*$/m.exec(original.toString())![0]
  return writeCommit(repository, { tree, parents, message }, people)
}

/** A commit by the user, with the identity that Git would give it. Runs no hook. */
export async function writeUserCommit(
  repository: Repository,
  { tree, parents, message }: Commit,
  { sign }: { sign: boolean },
): Promise<string> {
  const args = ['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', sign ? '-S' : '--no-gpg-sign']

  const write = (): Promise<string> =>
    gitText(repository, [...args, ...parents.flatMap((oid) => ['-p', oid]), tree], {
      input: message,
      starts: sign ? 'filters' : undefined,
    })
  try {
    return await (sign ? whileMayPrompt(write) : write())
  } catch (cause) {
    const isKnown = async (role: string): Promise<boolean> =>
      (await git(repository, ['var', `GIT_${role}_IDENT`], { expect: [128] })).exitCode === 0
    if (errorCode(cause) !== 'git_failed') throw cause
    if ((await isKnown('AUTHOR')) && (await isKnown('COMMITTER'))) throw cause
    throw new CommandError('no_identity', 'Git does not know whose commit this is', {
      next: "set 'git config user.name' and 'git config user.email', then run the command again",
      cause,
    })
  }
}

/** The variables by which `git commit` tells its hooks the author. None if Git does not know one. */
export async function authorVariables(repository: Repository): Promise<Record<string, string>> {
  const identity = await gitText(repository, ['var', 'GIT_AUTHOR_IDENT'], { expect: [128] })
  const [, name, email, date] = /^(.*) <(.*)> (.*)$/.exec(identity) ?? []
  return name
    ? { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email!, GIT_AUTHOR_DATE: `@${date}` }
    : {}
}

/** A message without trailing spaces and needless empty lines. Git is asked only if it has any. */
export async function cleanMessage(
  repository: Repository,
  message: string,
  { stripsComments = false } = {},
): Promise<string> {
  if (!stripsComments && !/^\n|[^\S\n]\n|\n\n(\n|$)|[^\n]$/.test(message)) return message
  const args = ['stripspace', ...(stripsComments ? ['--strip-comments'] : [])]
  return (await git(repository, args, { input: message })).stdout.toString()
}

/** Whether `descendant` is `ancestor` or has it in its history. */
export async function isAncestor(
  repository: Repository,
  ancestor: string,
  descendant: string,
): Promise<boolean> {
  if (ancestor === descendant) return true
  // The usual answer needs no process.
  if ((await readCommit(repository, descendant)).parents.includes(ancestor)) return true
  const args = ['merge-base', '--is-ancestor', ancestor, descendant]
  return (await git(repository, args, { expect: [1] })).exitCode === 0
}

/** Those of `commits` that the history of `tip` lacks. */
export async function notAncestorsOf(
  repository: Repository,
  tip: string,
  commits: readonly string[],
): Promise<string[]> {
  const held = await Promise.all(commits.map((commit) => isAncestor(repository, commit, tip)))
  return commits.filter((_commit, index) => !held[index])
}

async function writeCommit(
  repository: Repository,
  commit: Commit,
  people: string,
): Promise<string> {
  const header = [`tree ${commit.tree}`, ...commit.parents.map((oid) => `parent ${oid}`), people]
  const text = `${header.join('\n')}\n\n${commit.message}`
  return (await openObjects(repository)).write('commit', Buffer.from(text))
}
