// How far a branch's accepted head is published. No network and no lock.
import { isAncestor } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readRef } from '../../git/refs/read.js'
import { upstreamOf } from '../../git/remotes/upstream.js'
import type { Repository } from '../../git/repository/repository.js'
import { shellWord } from '../../system/shell-word.js'
import type { Project } from '../project.js'
import { isBehind } from '../store/lineage.js'
import type { Publication } from '../store/publications.js'
import { isUnborn, unbornCommit } from '../store/unborn.js'
import { judgeOffline } from './push-commit.js'
import { CURRENT, failed, type Outgoing, publicationFor } from './verdict.js'

const PUSH = 'git hop push'

/** The last push's outcome if it still applies, or else what the refs show. Writes nothing. */
export async function publicationOf(project: Project, branch: string): Promise<Publication> {
  const outgoing = await outgoingOf(project, branch, { asAdopted: true })
  if ('status' in outgoing) return outgoing
  const stored = project.publications.get(branch)
  if (stored?.situation === situationOf(project.repository, outgoing)) return stored.publication
  const judged = judgeOffline(project, outgoing, 'looking').catch((error) =>
    failed(outgoing, error),
  )
  const verdict = (await judged) ?? {
    status: 'pending',
    reason: 'not_pushed',
    message: `the accepted head has yet to be pushed to '${outgoing.upstream.name}'`,
    next: `run '${PUSH}'`,
  }
  return publicationFor(outgoing, verdict)
}

/**
 * What there is to push, or else why there is nothing. `asAdopted` counts the user's new commits
 * as the next command will.
 */
export async function outgoingOf(
  project: Project,
  branch: string,
  { asAdopted = false } = {},
): Promise<Outgoing | Publication> {
  const { repository, config } = project
  const upstream = await upstreamOf(repository, config, branch)
  if (!upstream) return notConfigured(branch)
  const lineage = project.lineages.get(branch)
  const isProjected = !isBehind(lineage)
  const tip = readRef(repository, branch) ?? unbornCommit(repository)
  const commit = !lineage || (asAdopted && isProjected) ? tip : lineage.head.commit
  if (isUnborn(commit)) return { ...CURRENT, upstream: upstream.name, commit: null }
  const outgoing = { branch, commit, upstream, push: PUSH, pull: 'git hop pull' }
  if (isProjected && (await isOnBranch(repository, outgoing))) return outgoing
  return publicationFor(outgoing, {
    status: 'pending',
    reason: 'not_projected',
    message: `'${branchName(branch)}' is not at the accepted head`,
    next: "run 'git hop sync' on that branch",
  })
}

/** Whether the branch still holds the commit. One that the user has dropped is not published. */
export async function isOnBranch(repository: Repository, outgoing: Outgoing): Promise<boolean> {
  const tip = readRef(repository, outgoing.branch)
  return tip !== null && isAncestor(repository, outgoing.commit, tip)
}

export function notConfigured(branch: string): Publication {
  const name = branchName(branch)
  return {
    status: 'not_configured',
    reason: 'no_upstream',
    message: `'${name}' has no upstream on a remote`,
    next: `publish it once with 'git push -u REMOTE ${shellWord(name)}'`,
    upstream: null,
    commit: null,
  }
}

/** Records the outcome, unless it is on record already, and returns it. */
export function storePublication(
  project: Project,
  branch: string,
  publication: Publication,
  outgoing?: Outgoing,
): Publication {
  const situation = outgoing ? situationOf(project.repository, outgoing) : null
  const stored = project.publications.get(branch)
  const isKnown =
    JSON.stringify(stored?.publication) === JSON.stringify(publication) &&
    (!situation || stored?.situation === situation)
  if (!isKnown) project.publications.set(branch, { publication, situation })
  return publication
}

/** What a stored outcome depends on. A new landing, a fetch or a push by hand each change it. */
function situationOf(repository: Repository, { commit, upstream }: Outgoing): string {
  return [commit, upstream.name, readRef(repository, upstream.tracking)].join(' ')
}
