import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CallerNeeded, unlessAbsent } from '../../system/errors.js'
import { findUsers } from '../../system/processes.js'
import { DAY_MS } from '../../system/time.js'
import { park } from '../attempts/park.js'
import { withAttemptLock } from '../attempts/workspace.js'
import { finishInterruptedLanding } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { ATTEMPT_PREFIX, attemptsWithWorkspace, unfinishedAttempts } from '../store/attempts.js'
import { allWorktrees } from '../store/worktrees.js'
import { currentHome, pathOf, workspacePath } from '../workspaces/pool/pooled-worktree.js'
import { retireIfFree } from '../workspaces/pool/retire.js'
import { whyBusy } from '../workspaces/pool/take.js'
import { emptyOldTrash } from '../workspaces/pool/trash.js'

export interface Collected {
  /** The attempts that were checkpointed and gave up their workspaces. */
  parked: string[]
  /** Free trees, and trash older than seven days. */
  removed: string[]
  kept: { path: string; attemptId: string | null; reason: string }[]
}

const FREE_TREES_OF_A_KIND = 2

/** Parks idle attempts and trims the pool. With `all`: every attempt, and every free tree. */
export async function gc(project: Project, { all = false } = {}): Promise<Collected> {
  if (project.repository.resident) throw new CallerNeeded()

  await finishInterruptedLanding(project)
  const collected: Collected = { parked: [], removed: [], kept: [] }
  const idleSince = all ? Number.MAX_SAFE_INTEGER : Date.now() - DAY_MS

  for (const idle of attemptsWithWorkspace(project).filter(
    ({ activeAt }) => activeAt <= idleSince,
  )) {
    await withAttemptLock(project, idle, async (attempt) => {
      const path = workspacePath(project, attempt.id)
      if (!path || attempt.activeAt > idleSince) return
      const reason = await park(project, attempt, idleSince, await findUsers())
      if (reason) collected.kept.push({ path, attemptId: attempt.id, reason })
      else collected.parked.push(attempt.id)
    })
  }

  const home = currentHome(project)
  const free = allWorktrees(project).filter(({ attemptId }) => !attemptId)
  const usable = free.filter(
    (row) => row.home === home && row.tree && existsSync(pathOf(project, row)),
  )
  for (const row of free) {
    const rank = usable.filter(({ kind }) => kind === row.kind).indexOf(row)
    if (!all && rank >= 0 && rank < FREE_TREES_OF_A_KIND) continue
    const path = pathOf(project, row)
    const busy = whyBusy(project, row, await findUsers())
    if (!busy && (await retireIfFree(project, row))) collected.removed.push(path)
    else collected.kept.push({ path, attemptId: null, reason: busy ?? 'in use by another command' })
  }

  const parked = unfinishedAttempts(project)
    .filter(({ status }) => status === 'parked')
    .map(({ id }) => id)
  for (const each of new Set([null, home])) {
    collected.removed.push(...emptyOldTrash(project, each, parked))
  }
  removeSpentLocks(project)
  return collected
}

function removeSpentLocks(project: Project): void {
  const folder = join(project.folder, 'locks')

  const names = unlessAbsent(() => readdirSync(folder)) ?? []
  const needed = new Set(
    [...unfinishedAttempts(project), ...attemptsWithWorkspace(project)].map(
      ({ id }) => `${id}.lock`,
    ),
  )
  for (const name of names) {
    if (name.startsWith(ATTEMPT_PREFIX) && !needed.has(name))
      rmSync(join(folder, name), { force: true })
  }
}
