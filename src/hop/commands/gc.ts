import { existsSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { looseRefs, packRefs } from '../../git/refs/pack.js'
import { deleteRefs, listRefs } from '../../git/refs/write.js'
import { pathsIn } from '../../system/folder.js'
import { findFolderUsers } from '../../system/open-files.js'
import { DAY_MS } from '../../system/time.js'
import { park } from '../attempts/park.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { ATTEMPT_PREFIX } from '../store/attempts.js'
import { stateRef } from '../store/state-format.js'
import { homeFor } from '../workspaces/pool/home-folder.js'
import { findUnlinked } from '../workspaces/pool/ownership.js'
import { pathOf, workspacePath } from '../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../workspaces/pool/retire.js'
import { whyBusy } from '../workspaces/pool/take.js'
import { emptyTrash } from '../workspaces/pool/trash.js'
import { RUN_REPAIR } from './doctor/finding.js'

export interface Collected {
  /** The attempts that were checkpointed and gave up their workspaces. */
  parked: string[]
  /** Free worktrees, and trash. */
  removed: string[]
  /** The states whose content Git may now drop. */
  forgotten: string[]
  kept: { path: string; attemptId: string | null; reason: string }[]
}

export interface GcOptions {
  /** Parks every attempt, removes every free worktree, and empties finished attempts' trash. */
  all?: boolean
  /** Lets Git drop the content of cancelled and failed attempts. */
  forget?: boolean
}

const FREE_WORKTREES_OF_A_KIND = 2
const MAX_LOOSE_PINS = 100

/** Parks idle attempts, trims the pool, and packs the states' refs. */
export async function gc(
  project: Project,
  { all = false, forget }: GcOptions = {},
): Promise<Collected> {
  await finishInterruptedLanding(project)
  const collected: Collected = { parked: [], removed: [], forgotten: [], kept: [] }
  const idleSince = all ? Number.MAX_SAFE_INTEGER : Date.now() - DAY_MS

  for (const idle of project.attempts.withWorkspace()) {
    if (idle.activeAt > idleSince) continue
    await withAttemptLock(project, idle, async (attempt) => {
      const path = workspacePath(project, attempt.id)
      if (!path || attempt.activeAt > idleSince) return
      const reason = await park(project, attempt, idleSince, await findFolderUsers())
      if (reason) collected.kept.push({ path, attemptId: attempt.id, reason })
      else collected.parked.push(attempt.id)
    })
  }

  const free = project.worktrees.all().filter(({ attemptId }) => !attemptId)
  const usable = free.filter(
    (row) =>
      row.home === homeFor(project, row.kind) && row.tree && existsSync(pathOf(project, row)),
  )
  for (const row of free) {
    const rank = usable.filter(({ kind }) => kind === row.kind).indexOf(row)
    if (!all && rank >= 0 && rank < FREE_WORKTREES_OF_A_KIND) continue
    const path = pathOf(project, row)
    const busy = findUnlinked(project, row)
      ? `unlinked; ${RUN_REPAIR}`
      : whyBusy(project, row, await findFolderUsers())
    if (!busy && (await retireIfFree(project, row))) collected.removed.push(path)
    else collected.kept.push({ path, attemptId: null, reason: busy ?? 'in use by another command' })
  }

  for (const home of new Set([null, homeFor(project, 'workspace')])) {
    collected.removed.push(...emptyTrash(project, home, all))
  }
  if (forget) collected.forgotten = await forgetAbandoned(project)
  removeSpentLocks(project)
  if (all || hasManyLoosePins(project)) await packPins(project)
  return collected
}

export function packPins({ repository }: Project): Promise<void> {
  return packRefs(repository, looseRefs(repository, stateRef('')))
}

export function hasManyLoosePins({ repository }: Project): boolean {
  return looseRefs(repository, stateRef('')).length > MAX_LOOSE_PINS
}

/**
 * Forgets the states of cancelled and failed attempts. They are marked before they are unpinned, so
 * that after a kill the next run finds the refs that are left.
 */
async function forgetAbandoned(project: Project): Promise<string[]> {
  const ids = project.forgotten.addAbandoned()
  const pins = await listRefs(project.repository, stateRef(''))
  const spent = project.states
    .all()
    .filter((state) => pins.has(stateRef(state.id)) && project.forgotten.has(state))
    .map(({ id }) => stateRef(id))
  if (spent.length > 0) await deleteRefs(project.repository, spent)
  return ids
}

function removeSpentLocks(project: Project): void {
  const locks = pathsIn(join(project.folder, 'locks'))
  const needed = new Set(
    [...project.attempts.unfinished(), ...project.attempts.withWorkspace()].map(({ id }) => id),
  )
  for (const lock of locks) {
    const name = basename(lock)
    if (name.startsWith(ATTEMPT_PREFIX) && !needed.has(name)) rmSync(lock, { force: true })
  }
}
