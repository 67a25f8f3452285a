// Everything that uses the network. Git does it, with the user's credentials, hooks and LFS.
import { dirname } from 'node:path'
import { whileMayPrompt } from '../../system/command-scope.js'
import { CommandError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import { readRef } from '../refs/read.js'
import { repositoryAt } from '../repository/discovery.js'
import { gitDirAsSpelled, type Repository } from '../repository/repository.js'
import { git, type GitOptions } from '../repository/run.js'
import type { Upstream } from './upstream.js'

interface Answer {
  exitCode: number
  stdout: string
  /** What Git, its hooks and the remote said, redacted. */
  said: string
}

const MAX_SAID_LENGTH = 4000

/** A fetch that changes nothing but the refs that it is asked for. */
export const QUIET_FETCH = [
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-auto-maintenance',
]

/** Asks the remote for the branch's tip, without fetching. Null if it lacks the branch. */
export async function remoteTip(repository: Repository, from: Upstream): Promise<string | null> {
  const answer = await runRemote(repository, ['ls-remote', '--', from.remote, from.ref])
  if (answer.exitCode !== 0) throw unreachable(from, answer)
  const line = answer.stdout.split('\n').find((line) => line.endsWith(`\t${from.ref}`))
  return line?.slice(0, line.indexOf('\t')) ?? null
}

/** Fetches that one branch, and returns its tip. Null if the remote lacks it. */
export async function fetchTip(repository: Repository, from: Upstream): Promise<string | null> {
  const refspec = `+${from.ref}:${from.tracking}`
  // Without hideRefs, Git reads the commit of every state to check what it has fetched.
  const fetch = ['-c', 'fetch.hideRefs=refs/hop/states', 'fetch', ...QUIET_FETCH]
  const answer = await runRemote(repository, [...fetch, '--', from.remote, refspec])
  if (answer.exitCode === 0) return readRef(repository, from.tracking)
  if ((await remoteTip(repository, from)) === null) return null
  throw unreachable(from, answer)
}

/** Fetches from the default remote, and lists its branches and tags. None if it cannot be reached. */
export async function fetchAndListTips(repository: Repository): Promise<string[]> {
  await runRemote(repository, ['fetch', ...QUIET_FETCH, '--no-recurse-submodules'])
  const { stdout } = await runRemote(repository, ['ls-remote', '--quiet', '--heads', '--tags'])
  return stdout.match(/^\w+(?=\t)/gm) ?? []
}

/** Pushes exactly this commit, as a fast-forward. `refused` means that Git rejected the ref. */
export async function pushCommit(
  repository: Repository,
  { remote, ref }: Upstream,
  commit: string,
): Promise<{ outcome: 'pushed' | 'refused' | 'failed'; said: string }> {
  const args = ['push', '--porcelain', '--no-follow-tags', '--', remote, `${commit}:${ref}`]
  // Our own settings would reach the pre-push hook, and every Git command that it runs.
  const { exitCode, stdout, said } = await runRemote(repository, args, { verbatim: true })
  if (exitCode === 0) return { outcome: 'pushed', said }
  return { outcome: stdout.includes(`!\t${commit}:${ref}\t`) ? 'refused' : 'failed', said }
}

/** Whether this process was started by a hook of one of Hop's own pushes or fetches. */
export function isInsidePush({ env, root }: Repository): boolean {
  return env.HOP_PUBLISHING === root
}

/** Runs a Git command that uses the network. It may ask the user for credentials. */
async function runRemote(
  repository: Repository,
  args: string[],
  more?: GitOptions,
): Promise<Answer> {
  // A hook whose tests make repositories must not inherit GIT_DIR, so Git is left to find this one.
  const isFound = repositoryAt(repository.root)?.gitDir === repository.gitDir
  const spelled = gitDirAsSpelled(repository)
  const PWD = spelled === repository.gitDir ? repository.root : dirname(spelled)
  const foundByGit = isFound ? { GIT_DIR: undefined, GIT_WORK_TREE: undefined, PWD } : {}
  const env = { ...foundByGit, HOP_PUBLISHING: repository.root }
  const result = await whileMayPrompt(() =>
    git(repository, args, { ...more, env, starts: 'hooks', expect: [1, 128] }),
  )
  const stdout = result.stdout.toString()
  const said = await redact(`${stdout}${result.stderr}`.trim())
  return { exitCode: result.exitCode, stdout, said: said.slice(-MAX_SAID_LENGTH) }
}

function unreachable({ name }: Upstream, { said }: Answer): CommandError {
  return new CommandError('remote_unreachable', `cannot reach '${name}'\n${said}`, {
    next: 'check the network and your credentials, then run the command again',
  })
}
