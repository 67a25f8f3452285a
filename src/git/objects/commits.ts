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

async function writeCommit(
  repository: Repository,
  commit: Commit,
  people: string,
): Promise<string> {
  const header = [`tree ${commit.tree}`, ...commit.parents.map((oid) => `parent ${oid}`), people]
  const text = `${header.join('\n')}\n\n${commit.message}`
  return (await openObjects(repository)).write('commit', Buffer.from(text))
}
