import { fetchTip } from '../../git/remotes/remote.js'
import { type Upstream, upstreamOf } from '../../git/remotes/upstream.js'
import { CommandError } from '../../system/errors.js'
import type { Project } from '../project.js'
import { rememberMergedBranches } from './open-branches.js'
import { withNetworkLock } from './push-commit.js'
import { notConfigured } from './status.js'

export async function requireUpstream(project: Project, branch: string): Promise<Upstream> {
  const upstream = await upstreamOf(project.repository, project.config, branch)
  if (upstream) return upstream
  const { reason, message, next } = notConfigured(branch)
  throw new CommandError(reason!, message!, { next: next! })
}

/** Fetches the upstream branch, and returns its tip. */
export async function fetchUpstream(project: Project, upstream: Upstream): Promise<string> {
  const tip = await withNetworkLock(project, () => fetchTip(project.repository, upstream))
  await rememberMergedBranches(project)
  if (tip) return tip
  throw new CommandError('upstream_gone', `the remote has no branch '${upstream.name}'`, {
    next: "make it with 'git hop push', or follow another with 'git branch -u REMOTE/BRANCH'",
  })
}
