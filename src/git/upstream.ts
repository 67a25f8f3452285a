import type { Config } from './config.js'
import { readRef } from './head.js'
import { branchName } from './refs.js'
import type { Repository } from './repository.js'
import { gitText } from './run.js'

export interface Standing {
  /** Such as `origin/main`. */
  name: string
  /** Commits that only the branch has, and that only the upstream has, as last fetched. */
  ahead: number
  behind: number
}

const MOST_CACHED = 64
const trackingRefs = new WeakMap<Config, Map<string, string>>()
const counts = new Map<string, number[]>()

/** How a branch stands to its upstream. Asked again, it starts no process; it never fetches. */
export async function standingOf(
  repository: Repository,
  config: Config,
  branch: string,
): Promise<Standing | undefined> {
  const ours = readRef(repository, branch)
  if (!ours || !config.text(`branch.${branchName(branch)}.merge`)) return undefined
  const known = trackingRefs.get(config) ?? new Map<string, string>()
  trackingRefs.set(config, known)
  const tracking =
    known.get(branch) ??
    (await gitText(repository, ['for-each-ref', '--format=%(upstream)', branch]))
  known.set(branch, tracking)
  const theirs = tracking && readRef(repository, tracking)
  if (!theirs) return undefined
  const [ahead = 0, behind = 0] =
    ours === theirs ? [] : await count(repository, `${ours}...${theirs}`)
  return { name: tracking.replace(/^refs\/(remotes|heads)\//, ''), ahead, behind }
}

async function count(repository: Repository, range: string): Promise<number[]> {
  if (!counts.has(range)) {
    const text = await gitText(repository, ['rev-list', '--left-right', '--count', range])
    if (counts.size >= MOST_CACHED) counts.clear()
    counts.set(range, text.split('\t').map(Number))
  }
  return counts.get(range)!
}
