// How far a branch's accepted head is published. No network and no lock.
import { branchName } from '../../git/refs/branch-name.js'
import { isAncestor } from '../../git/objects/commits.js'
import { readRef } from '../../git/refs/read.js'
import { upstreamOf } from '../../git/remotes/upstream.js'
import { shellWord } from '../../system/shell-word.js'
import { audit } from '../store/audit.js'
import type { Project } from '../project.js'
import { readLineage } from '../store/lineage.js'
import { UNBORN } from '../store/unborn.js'
import { judgeOffline } from './send.js'
import { CURRENT, failed, type Outgoing, type Publication, publicationFor } from './verdict.js'

const PUSH = 'git hop push'

/** The stored outcome while it still applies; else what can be told from here. Writes nothing. */
export async function publicationOf(project: Project, branch: string): Promise<Publication> {
  const outgoing = await outgoingOf(project, branch, { asAdopted: true })
  if ('status' in outgoing) return outgoing
  const sql = 'SELECT body FROM publications WHERE branch = ? AND situation = ?'
  const row = project.database.get<{ body: string }>(sql, branch, situationOf(project, outgoing))
  if (row) return JSON.parse(row.body) as Publication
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
  const lineage = readLineage(project, branch)
  const isProjected = lineage?.head.id === lineage?.received.id
  const tip = readRef(repository, branch) ?? UNBORN
  const commit = !lineage || (asAdopted && isProjected) ? tip : lineage.head.commit
  if (commit === UNBORN) return { ...CURRENT, upstream: upstream.name, commit: null }
  const outgoing = { branch, commit, upstream, push: PUSH, pull: 'git hop pull' }
  if (isProjected && (await isOnBranch(project, outgoing))) return outgoing
  return publicationFor(outgoing, {
    status: 'pending',
    reason: 'not_projected',
    message: `'${branchName(branch)}' is not at the accepted head`,
    next: "run 'git hop sync' on that branch",
  })
}

/** What the user has dropped from the branch is not published. */
export async function isOnBranch({ repository }: Project, outgoing: Outgoing): Promise<boolean> {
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

/** A power cut may undo this, after which the state is worked out from the refs again. */
export function storePublication(
  project: Project,
  branch: string,
  publication: Publication,
  outgoing?: Outgoing,
): Publication {
  const { database } = project
  const { status, reason, upstream, commit } = publication
  const situation = outgoing ? situationOf(project, outgoing) : null
  const body = JSON.stringify(publication)
  const same = 'SELECT situation FROM publications WHERE branch = ? AND body = ?'
  const stored = database.get<{ situation: string | null }>(same, branch, body)
  if (stored && (!situation || stored.situation === situation)) return publication
  database.unsyncedTransaction(() => {
    const sql = 'INSERT OR REPLACE INTO publications VALUES (?, ?, ?, ?, ?)'
    database.run(sql, branch, status, body, situation, Date.now())
    audit(project, `publication.${status}`, branch, { reason, upstream, commit })
  })
  return publication
}

/** A new landing, a fetch or a push by hand each make a stored outcome stale. */
function situationOf({ repository }: Project, { commit, upstream }: Outgoing): string {
  return [commit, upstream.name, readRef(repository, upstream.tracking)].join(' ')
}
