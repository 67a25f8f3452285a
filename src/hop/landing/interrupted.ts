// For commands that have no business of their own in the root. They still finish what a kill left
// there, so that it does not stay half written until the next landing.
import { existsSync } from 'node:fs'
import { indexFile } from '../../git/index/index-reader.js'
import { draftOf } from '../../git/index/lock-file.js'
import { tryLock } from '../../system/lock.js'
import { lockFile } from '../locks.js'
import type { Project } from '../project.js'
import { targetBranch } from '../store/lineage.js'
import { catchUp, mirrorHead } from './catch-up.js'
import { readPending } from '../store/pending.js'

/** Says what was interrupted. Without the acceptance lock, it may merely be under way. */
export function interruption(project: Project): string | undefined {
  const rewrite = readPending(project, 'rewrite')
  if (rewrite) return `the writing of '${rewrite.to}' into the root was interrupted`
  const projection = readPending(project, 'projection')
  if (projection)
    return `the move of the branch and the index to '${projection.to}' was interrupted`
  if (!existsSync(draftOf(indexFile(project.repository), 'hop'))) return undefined
  return 'a killed command left its draft of the index, and perhaps its lock'
}

export async function finishInterrupted(project: Project): Promise<void> {
  // Whoever holds the lock is alive, and finishes such work before any other.
  const lock = tryLock(lockFile(project, 'accept'))
  if (!lock) return
  try {
    if (!interruption(project)) return await mirrorHead(project)
  } finally {
    lock.release()
  }
  await catchUp(project, targetBranch(project))
}
