// Each branch's accepted line, and the marker. Changes to them need the acceptance lock.
import { branchName } from '../../git/refs/branch-name.js'
import { readHead, readRef } from '../../git/refs/read.js'
import { CommandError, RaceError, RefusedError } from '../../system/errors.js'
import { withLock } from '../../system/lock.js'
import { shellWord } from '../../system/shell-word.js'
import { lockFile } from '../locks.js'
import { type Project, requireWriteAccess } from '../project.js'
import { getState, selectStates } from './states.js'
import type { State } from './state.js'

export const ACCEPTED_REF = 'refs/hop/accepted'

export interface Lineage {
  /** A full ref name. */
  branch: string
  head: State
  /** The newest state of the line that the branch is known to hold. */
  received: State
}

/** Held briefly: never during a check, a hook or a push. Not re-entrant. */
export function withAcceptanceLock<T>(project: Project, action: () => Promise<T>): Promise<T> {
  requireWriteAccess(project.repository)
  return withLock(lockFile(project, 'accept'), action)
}

export function readLineage(project: Project, branch: string): Lineage | undefined {
  const row = project.database.get<{ head: string; received: string }>(
    'SELECT head_id AS head, received_id AS received FROM lineages WHERE branch = ?',
    branch,
  )
  if (!row) return undefined
  return { branch, head: getState(project, row.head), received: getState(project, row.received) }
}

/** The accepted states that the branch has yet to receive, oldest first. */
export function unreceived(project: Project, { head, received }: Lineage): State[] {
  const states: State[] = []
  for (let state = head; state.id !== received.id; state = getState(project, state.baseId!)) {
    states.push(state)
  }
  return states.reverse()
}

/** The branches that have yet to receive something that was accepted for them. */
export function branchesBehind({ database }: Project): string[] {
  const sql =
    'SELECT branch FROM lineages WHERE head_id != received_id UNION SELECT branch FROM owed'
  return database.all<{ branch: string }>(sql).map(({ branch }) => branch)
}

/** Compare-and-swap: makes `state` the head, which must still be its base. */
export function advanceHead({ database }: Project, state: State): void {
  const { id, branch, baseId } = state
  const changed = baseId
    ? database.run(
        'UPDATE lineages SET head_id = ? WHERE branch = ? AND head_id = ?',
        id,
        branch,
        baseId,
      )
    : database.run('INSERT OR IGNORE INTO lineages VALUES (?, ?, ?)', branch, id, id)
  if (changed) return
  throw new RaceError('head_moved', 'the accepted head moved', { next: 'run the command again' })
}

export function setReceived({ database }: Project, { id, branch }: State): void {
  database.run('UPDATE lineages SET received_id = ? WHERE branch = ?', id, branch)
}

/** The accepted state that is physically in the root. */
export function readMarker(project: Project): State | undefined {
  return selectStates(project, 'WHERE id = (SELECT state_id FROM marker)')[0]
}

export function setMarker({ database }: Project, { id }: State): void {
  database.run('INSERT OR REPLACE INTO marker VALUES (1, ?)', id)
}

/** The full name of the branch `onto`, or else of the one that the root is, or was last, on. */
export function targetBranch(project: Project, onto?: string): string {
  const { ref } = readHead(project.repository)
  if (onto === undefined) {
    const branch = ref ?? readMarker(project)?.branch
    if (branch) return branch
    throw detachedHead()
  }
  const branch = `refs/heads/${branchName(onto)}`
  if (branch === ref || (!onto.includes('..') && readRef(project.repository, branch))) return branch
  throw unknownBranch(branch)
}

export function unknownBranch(branch: string): CommandError {
  const name = branchName(branch)
  return new CommandError('unknown_branch', `there is no branch '${name}'`, {
    next: `create it with 'git branch ${shellWord(name)}', or name another with --onto`,
  })
}

export function detachedHead(): RefusedError {
  return new RefusedError('detached_head', 'HEAD is detached, so there is no branch to land on', {
    next: "switch to a branch, or make one here with 'git switch -c NAME'",
  })
}
