// A branch's upstream, and how the two stand. Nothing here uses the network.
import { digest } from '../../system/digest.js'
import { branchName } from '../refs/branch-name.js'
import type { Config } from '../repository/config.js'
import { readRef } from '../refs/read.js'
import { divergence, type Divergence } from '../diff/ranges.js'
import type { Repository } from '../repository/repository.js'
import { gitText } from '../repository/run.js'

/** A branch in another repository. */
export interface Upstream {
  /** A remote's name, or a URL. */
  remote: string
  /** The branch's full name there. */
  ref: string
  /** The local ref that holds the branch's tip as last fetched. */
  tracking: string
  /** Such as `origin/main`. */
  name: string
}

export interface Standing extends Divergence {
  name: string
}

const trackingRefs = new WeakMap<Config, Map<string, string>>()

/** Undefined if the branch follows nothing, or a branch of this repository. */
export async function upstreamOf(
  repository: Repository,
  config: Config,
  branch: string,
): Promise<Upstream | undefined> {
  const remote = config.text(`branch.${branchName(branch)}.remote`)
  const merge = config.all(`branch.${branchName(branch)}.merge`)?.[0]
  if (!remote || remote === '.' || !merge) return undefined
  const ref = merge.startsWith('refs/') ? merge : `refs/heads/${merge}`
  const upstream = branchAt(remote, ref)
  const tracking = await trackingRef(repository, config, branch)
  return tracking.startsWith('refs/remotes/') ? { ...upstream, tracking } : upstream
}

/** A remote's branch that Git does not track, so that a ref of Hop's own must. */
export function branchAt(remote: string, ref: string): Upstream {
  const key = digest(`${remote} ${ref}`).slice(0, 40)
  const name = `${withoutCredentials(remote)}/${branchName(ref)}`
  return { remote, ref, tracking: `refs/hop/upstreams/${key}`, name }
}

/** A remote as it may be shown and stored: given as a URL, it can hold a token. */
export function withoutCredentials(remote: string): string {
  return remote.replace(/\/\/[^/]*@/, '//')
}

/** The remote that `git push` would choose in place of the upstream's, as for a fork. */
export function pushRemoteOf(config: Config, branch: string): string | undefined {
  return config.text(`branch.${branchName(branch)}.pushRemote`) ?? config.text('remote.pushDefault')
}

/** How far a branch is ahead of and behind its upstream, as last fetched. The answer is cached. */
export async function standingOf(
  repository: Repository,
  config: Config,
  branch: string,
): Promise<Standing | undefined> {
  const ours = readRef(repository, branch)
  const tracking = await trackingRef(repository, config, branch)
  const theirs = tracking && readRef(repository, tracking)
  if (!ours || !theirs) return undefined
  const name = tracking.replace(/^refs\/(remotes|heads)\//, '')
  return { name, ...(await divergence(repository, ours, theirs)) }
}

/** The ref that tracks a branch's upstream; empty if there is none, or the branch has no commit. */
async function trackingRef(
  repository: Repository,
  config: Config,
  branch: string,
): Promise<string> {
  if (!config.text(`branch.${branchName(branch)}.merge`) || !readRef(repository, branch)) return ''
  const known = trackingRefs.get(config) ?? new Map<string, string>()
  trackingRefs.set(config, known)
  if (!known.has(branch)) {
    known.set(branch, await gitText(repository, ['for-each-ref', '--format=%(upstream)', branch]))
  }
  return known.get(branch)!
}
