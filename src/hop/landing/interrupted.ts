// Lets any command finish a landing that a kill interrupted or that found the root busy, so that the
// root does not stay half written, or behind, until the next one.
import { existsSync } from 'node:fs'
import { draftOf } from '../../git/index/index-lock.js'
import { indexFile } from '../../git/index/index-reader.js'
import { readHead } from '../../git/refs/read.js'
import { operationUnderWay } from '../../git/repository/operation.js'
import { errorCode } from '../../system/errors.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import { selectAttempt } from '../attempts/select.js'
import { targetBranch } from '../checkout/choose-branch.js'
import { tryHopLock } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import { isBehind } from '../store/lineage.js'
import { catchUp, mirrorHead } from './catch-up.js'

/** Says what was interrupted. Without the acceptance lock, it may merely be under way. */
export function interruption(project: Project): string | undefined {
  const rewrite = project.pending.get('rewrite')
  if (rewrite) return `the writing of '${rewrite.to}' into your checkout was interrupted`
  const projection = project.pending.get('projection')
  if (projection)
    return `the move of the branch and the index to '${projection.to}' was interrupted`
  if (!existsSync(draftOf(indexFile(project.repository), 'hop'))) return undefined
  return 'a killed command left its draft of the index, and perhaps its lock'
}

export async function finishInterruptedLanding(project: Project): Promise<void> {
  requireWriteAccess(project.repository)
  // Whoever holds the lock is alive, and finishes such work before any other.
  const lock = tryHopLock(project, 'accept')
  if (!lock) return
  let wasInterrupted: boolean
  try {
    wasInterrupted = !!interruption(project)
    if (!wasInterrupted && !isCatchUpDue(project)) return await mirrorHead(project)
  } finally {
    lock.release()
  }
  await catchUp(project, targetBranch(project)).catch((error: unknown) => {
    // A root that is merely behind must not keep an agent from saving. `sync` reports the failure.
    if (wasInterrupted || errorCode(error) === 'interrupted') throw error
  })
}

/** Whether the root is on a branch that a landing left behind. Needs the acceptance lock. */
function isCatchUpDue(project: Project): boolean {
  const { ref } = readHead(project.repository)
  if (!ref || !project.deferrals.has(ref)) return false
  if (isBehind(project.lineages.get(ref))) return !operationUnderWay(project.repository)
  project.deferrals.remove(ref)
  return false
}

/** The attempt that a command is to carry on. A wrong or cancelled one fails before any write. */
export async function attemptToChange(project: Project, given?: string): Promise<Attempt> {
  const attempt = selectAttempt(project, given)
  requireNotCancelled(project, attempt.id)
  await finishInterruptedLanding(project)
  return attempt
}
