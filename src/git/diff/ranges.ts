// Questions about two histories. Commits never change, so the answers of `rev-list` are cached.
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import type { Repository } from '../repository/repository.js'
import { gitText } from '../repository/run.js'

export interface Divergence {
  /** How many commits only ours has (`ahead`), and only theirs (`behind`). */
  ahead: number
  behind: number
}

const answers = new LruCache<string>(64)

export async function divergence(
  repository: Repository,
  ours: string,
  theirs: string,
): Promise<Divergence> {
  if (ours === theirs) return { ahead: 0, behind: 0 }
  const text = await revList(repository, ['--left-right', '--count', `${ours}...${theirs}`])
  const [ahead = 0, behind = 0] = text.split('\t').map(Number)
  return { ahead, behind }
}

/** The history of `commit` without that of `others`, newest first. */
export async function commitsBeyond(
  repository: Repository,
  commit: string,
  others: readonly string[],
): Promise<string[]> {
  const text = await revList(repository, [commit, '--not', ...others])
  return text ? text.split('\n') : []
}

/** The history of `commit` that no remote had when last fetched, or that `remote` did not. */
export async function commitsOnNoRemote(
  repository: Repository,
  commit: string,
  remote?: string,
): Promise<string[]> {
  const remotes = remote === undefined ? '--remotes' : `--remotes=${remote}/*`
  return (
    (await gitText(repository, ['rev-list', commit, '--not', remotes, '--'])).match(/\w+/g) ?? []
  )
}

/** The further parents of the merges on the first-parent line from `tip` back to `base`, oldest first. */
export async function mergedInto(
  repository: Repository,
  tip: string,
  base: string,
): Promise<string[]> {
  const args = ['--first-parent', '--merges', '--parents', '--reverse', tip, '--not', base]
  return (await revList(repository, args)).split('\n').flatMap((line) => line.split(' ').slice(2))
}

/** Those of `commits` that none of the others has in its history. */
export async function independentCommits(
  repository: Repository,
  commits: readonly string[],
): Promise<string[]> {
  if (commits.length < 2) return [...commits]
  const independent = await gitText(repository, ['merge-base', '--independent', ...commits])
  return commits.filter((commit) => independent.includes(commit))
}

/** Undefined if they share no history. Several of `theirs` count as their merge. */
export async function mergeBase(
  repository: Repository,
  ours: string,
  ...theirs: string[]
): Promise<string | undefined> {
  return (await gitText(repository, ['merge-base', ours, ...theirs], { expect: [1] })) || undefined
}

async function revList(repository: Repository, args: string[]): Promise<string> {
  // The answer changes when a shallow clone is deepened.
  const key = [repository.commonDir, statStamp(`${repository.commonDir}/shallow`), ...args].join(
    ' ',
  )
  const text = answers.peek(key) ?? (await gitText(repository, ['rev-list', ...args, '--']))
  return answers.set(key, text)
}
