// Pushes a commit to a remote branch, never with force. A failure is returned as a verdict and not
// thrown, since it cannot undo the landing that came before it.
import { divergence } from '../../git/diff/ranges.js'
import { hasObject } from '../../git/objects/objects.js'
import { readRef } from '../../git/refs/read.js'
import { mirrorRef } from '../../git/refs/write.js'
import { pushCommit, remoteTip } from '../../git/remotes/remote.js'
import type { Repository } from '../../git/repository/repository.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { withHopLock } from '../locks.js'
import type { Project } from '../project.js'
import type { PushVerdict } from '../store/publications.js'
import {
  checkVerdict,
  commitHolds,
  heldVerdict,
  outgoingCommits,
  secretHolds,
  settingHolds,
} from './push-holds.js'
import { scanCommits } from './secret-scan.js'
import { submoduleHolds } from './submodule-holds.js'
import { CURRENT, diverged, failed, type Outgoing } from './verdict.js'

/** Who wants the push. */
export type Initiator = 'automatic' | 'user'

/** `looking` only asks what the automatic push would do, and writes nothing. */
type Asker = Initiator | 'looking'

/** Held during a push or a fetch, and by nothing else. */
export function withNetworkLock<T>(project: Project, action: () => Promise<T>): Promise<T> {
  return withHopLock(project, 'network', action)
}

/** Pushes unless something holds the commit back. Needs the network lock. */
export async function pushUnlessHeld(
  project: Project,
  outgoing: Outgoing,
  initiator: Initiator,
): Promise<PushVerdict> {
  const { repository } = project
  const { upstream, commit } = outgoing
  try {
    const offline = initiator === 'automatic' && (await judgeOffline(project, outgoing, initiator))
    if (offline) return offline
    // The remote may have lost commits since the last fetch, and a push would bring them back.
    const tip = await remoteTip(repository, upstream)
    const verdict = await judge(project, outgoing, tip, initiator)
    if (verdict) return verdict

    stopIfCancelled()
    const { outcome, said } = await pushCommit(repository, upstream, commit)
    if (outcome === 'pushed') {
      if (upstream.tracking.startsWith('refs/hop/'))
        await mirrorRef(repository, upstream.tracking, commit)
      return CURRENT
    }
    const now = outcome === 'refused' ? await remoteTip(repository, upstream) : tip
    const overtaken = now && now !== tip && (await compare(repository, outgoing, now))
    return overtaken || notPushed(outgoing, outcome, said)
  } catch (error) {
    return failed(outgoing, error)
  }
}

/** Judges a push by the remote-tracking ref. Undefined if only the remote can say more. */
export async function judgeOffline(
  project: Project,
  outgoing: Outgoing,
  asker: Asker,
): Promise<PushVerdict | undefined> {
  const known = readRef(project.repository, outgoing.upstream.tracking)
  if (known || outgoing.start) return judge(project, outgoing, known, asker)
  return heldVerdict(outgoing, settingHolds(project.config, outgoing))
}

/** Says why the commit is not to be pushed to a branch that is at `tip`. Undefined if it may be. */
async function judge(
  project: Project,
  outgoing: Outgoing,
  tip: string | null,
  asker: Asker,
): Promise<PushVerdict | undefined> {
  const settled = tip ? await compare(project.repository, outgoing, tip) : undefined
  if (settled === CURRENT) return settled
  const settings = asker === 'user' ? [] : settingHolds(project.config, outgoing)
  const followsOtherName = settings.some(([reason]) => reason === 'other_name')
  // A topic branch that follows `origin/main` is often behind it, which is no divergence to report.
  if (settled) return followsOtherName ? heldVerdict(outgoing, settings) : settled

  const commitsBy = await outgoingCommits(project, outgoing, tip)
  const { toScan } = commitsBy
  const isPushing = asker !== 'looking'
  const foundNewSecret = isPushing && (await scanCommits(project, toScan))
  // The user's push overrides the holds that they were shown, but not a credential found just now.
  const ofUser = foundNewSecret ? secretHolds(project, toScan) : []
  const holds = asker === 'user' ? ofUser : [...commitHolds(project, commitsBy), ...settings]
  holds.push(...(await submoduleHolds(project, outgoing, tip, { asksRemote: isPushing })))
  return heldVerdict(outgoing, holds) ?? checkVerdict(project, outgoing, tip)
}

/** Says whether `tip` holds the commit already, or has diverged. Undefined for a fast-forward. */
async function compare(
  repository: Repository,
  outgoing: Outgoing,
  tip: string,
): Promise<PushVerdict | undefined> {
  if (tip === outgoing.commit) return CURRENT
  const isHere =
    tip === readRef(repository, outgoing.upstream.tracking) || (await hasObject(repository, tip))
  if (!isHere) return diverged(outgoing)
  const { ahead, behind } = await divergence(repository, outgoing.commit, tip)
  if (ahead === 0) return CURRENT
  return behind > 0 ? diverged(outgoing) : undefined
}

function notPushed({ upstream, push }: Outgoing, outcome: string, said: string): PushVerdict {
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
