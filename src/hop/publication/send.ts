// Takes a commit to a remote's branch, never with force. Whatever happens is a verdict and not an
// error, since the work that it follows is done and stays done.
import { readRef } from '../../git/refs/read.js'
import { hasObject } from '../../git/objects/objects.js'
import { divergence } from '../../git/diff/ranges.js'
import { mirrorRef } from '../../git/refs/write.js'
import { pushCommit, remoteTip } from '../../git/remotes/remote.js'
import { withLock } from '../../system/lock.js'
import { lockFile } from '../locks.js'
import type { Project } from '../project.js'
import { cargoHolds, cargoOf, held, secretHolds, settingHolds } from './holds.js'
import { scanCommits } from './scan.js'
import { CURRENT, diverged, failed, type Outgoing, type Verdict } from './verdict.js'

/** Who wants the push. `looking` only asks what Hop would do, and writes nothing. */
export type Wish = 'automatic' | 'user' | 'looking'

/** Held during a push or a fetch, and by nothing else. */
export function withNetworkLock<T>(project: Project, action: () => Promise<T>): Promise<T> {
  return withLock(lockFile(project, 'network'), action)
}

/** Needs the network lock. */
export async function send(
  project: Project,
  outgoing: Outgoing,
  wish: 'automatic' | 'user',
): Promise<Verdict> {
  const { repository } = project
  const { upstream, commit } = outgoing
  try {
    const offline = wish === 'automatic' && (await judgeOffline(project, outgoing, wish))
    if (offline) return offline
    // The remote may have lost commits since the last fetch, and a push would bring them back.
    const tip = await remoteTip(repository, upstream)
    const verdict = await judge(project, outgoing, tip, wish)
    if (verdict) return verdict

    const { outcome, said } = await pushCommit(repository, upstream, commit)
    if (outcome === 'pushed') {
      if (upstream.tracking.startsWith('refs/hop/'))
        await mirrorRef(repository, upstream.tracking, commit)
      return CURRENT
    }
    const now = outcome === 'refused' ? await remoteTip(repository, upstream) : tip
    const overtaken = now && now !== tip && (await compare(project, outgoing, now))
    return overtaken || notPushed(outgoing, outcome, said)
  } catch (error) {
    return failed(outgoing, error)
  }
}

/** By what is known of the remote here. Undefined if only the remote can say more. */
export async function judgeOffline(
  project: Project,
  outgoing: Outgoing,
  wish: Wish,
): Promise<Verdict | undefined> {
  const known = readRef(project.repository, outgoing.upstream.tracking)
  if (known || outgoing.start) return judge(project, outgoing, known, wish)
  return held(outgoing, settingHolds(project, outgoing))
}

/** Undefined if the commit may be pushed to a branch that is at `tip`. */
async function judge(
  project: Project,
  outgoing: Outgoing,
  tip: string | null,
  wish: Wish,
): Promise<Verdict | undefined> {
  const standing = tip ? await compare(project, outgoing, tip) : undefined
  if (standing === CURRENT) return standing
  const settings = wish === 'user' ? [] : settingHolds(project, outgoing)
  // A topic branch is behind the branch that it was started from all day long.
  if (standing) return settings[0]?.[0] === 'other_name' ? held(outgoing, settings) : standing

  const cargo = await cargoOf(project, outgoing, tip)
  const byHop = [...cargo.landed, ...cargo.captured]
  const isNews = wish !== 'looking' && (await scanCommits(project, byHop))
  if (wish !== 'user') return held(outgoing, [...cargoHolds(project, cargo), ...settings])
  // The user's push releases only what they have been told of.
  return isNews ? held(outgoing, secretHolds(project, byHop)) : undefined
}

/** Undefined if the commit is a fast-forward of `tip`. */
async function compare(
  { repository }: Project,
  outgoing: Outgoing,
  tip: string,
): Promise<Verdict | undefined> {
  if (tip === outgoing.commit) return CURRENT
  const isHere =
    tip === readRef(repository, outgoing.upstream.tracking) || (await hasObject(repository, tip))
  if (!isHere) return diverged(outgoing)
  const { ahead, behind } = await divergence(repository, outgoing.commit, tip)
  if (ahead === 0) return CURRENT
  return behind > 0 ? diverged(outgoing) : undefined
}

function notPushed({ upstream, push }: Outgoing, outcome: string, said: string): Verdict {
  const next = `fix what is reported, then run '${push}'`
  if (outcome === 'failed') {
    const message = `cannot push to '${upstream.name}'\n${said}`
    return { status: 'failed', reason: 'push_failed', message, next }
  }
  return {
    status: 'failed',
    reason: 'remote_refused',
    message: `'${upstream.name}' refused the push\n${said}`,
    next: `${next}; if the branch is protected, see 'git hop help branch'`,
  }
}
