// A batch is a chain of candidates, each built on the one before, by its own command. So each has
// that command's identity, environment and terminal for its hooks and its signature.
//
// When a batch fails, its last member is marked as a suspect, and the next batch is the first half
// of the chain up to it. What passes is accepted, so the culprit ends up first, with the turn.
import { setTimeout as sleep } from 'node:timers/promises'
import { hasObject } from '../../git/objects/objects.js'
import { ownProfile } from '../../system/caller-profile.js'
import { currentScope, stopIfCancelled } from '../../system/command-scope.js'
import { digest } from '../../system/digest.js'
import { errorCode } from '../../system/errors.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import type { Project } from '../project.js'
import type { QueueRow } from '../store/queue.js'
import type { State, UnsavedState } from '../store/state-format.js'
import { QueueChanged } from './place.js'
import { presenceOf } from './presence.js'
import { memberNotice } from './waiting-notices.js'

const ANSWER_POLL_MS = 5
const TELL_AFTER_MS = 3000

export interface Member {
  row: QueueRow
  unsaved: UnsavedState
}

/** The first member has the turn. */
export type Batch = [leader: Member, ...others: Member[]]

/** Landings share a batch if they agree in `terms`, and one's process may stand in for another's. */
export function batchKey(project: Project, terms: unknown): string | null {
  if (batchLimit(project) === 1) return null
  return digest(JSON.stringify([terms, process.geteuid!(), ownProfile().description]))
}

/** The entry's candidate, if it is built on `base`. Nothing pins it, so Git may have pruned it. */
export async function candidateOn(
  project: Project,
  row: QueueRow,
  base: State,
): Promise<Member | undefined> {
  const unsaved = row.baseId === base.id ? project.queue.candidateOf(row.id) : undefined
  if (unsaved?.state.baseId !== base.id) return undefined
  return (await hasObject(project.repository, unsaved.state.commit)) ? { row, unsaved } : undefined
}

/** The batch to try next. Those who arrive while it is being built are taken too. */
export async function gatherBatch(project: Project, leader: Member): Promise<Batch> {
  const batch: Batch = [leader]
  const seen = new Set([leader.row.id])
  const mayJoin = ({ id, batchKey }: QueueRow): boolean =>
    batchKey !== null && batchKey === leader.row.batchKey && !seen.has(id)
  while (batch.length < batchLimit(project) && !batch.at(-1)!.row.isSuspect) {
    const row = project.queue.all().find(mayJoin)
    if (!row) break
    seen.add(row.id)
    if (batch.some((member) => isSameWork(member, row))) continue
    const member = await askForCandidate(project, row.id, batch.at(-1)!.unsaved.state)
    if (member) batch.push(member)
  }
  return batch.at(-1)!.row.isSuspect ? firstOf(batch, Math.floor(batch.length / 2)) : batch
}

/** The first `count` members, and at least the leader. */
export function firstOf([leader, ...others]: Batch, count: number): Batch {
  return [leader, ...others.slice(0, Math.max(count - 1, 0))]
}

/** Throws QueueChanged if a member other than the leader was interrupted or cancelled. */
export function requireAllPresent(project: Project, [, ...others]: Batch): void {
  for (const { row } of others) {
    if (presenceOf(project, row) === 'gone' || isCancelled(project, row)) throw new QueueChanged()
  }
}

function batchLimit({ config }: Project): number {
  return config.number('hop.batch', 0) || Infinity
}

/** An entry of the member's attempt, or for its proposal, must wait to see whether the member lands. */
function isSameWork({ row, unsaved }: Member, other: QueueRow): boolean {
  return (
    row.attemptId === other.attemptId ||
    unsaved.edges.some(({ target }) => target === other.stateId)
  )
}

/** Undefined if the entry's command cannot build on `base`, or is not there to do so. */
async function askForCandidate(
  project: Project,
  id: string,
  base: State,
): Promise<Member | undefined> {
  let tellAt = performance.now() + TELL_AFTER_MS
  for (;;) {
    stopIfCancelled()
    const row = project.queue.find(id)
    if (!row || presenceOf(project, row) !== 'running' || isCancelled(project, row))
      return undefined
    const step = row.baseId === base.id ? row.step : null
    if (step === 'set_aside') return undefined
    const member = step === 'built' && (await candidateOn(project, row, base))
    if (member) return member
    if (step !== 'asked') project.queue.ask(id, base)
    if (performance.now() > tellAt) {
      tellAt = Infinity
      currentScope().tell?.(memberNotice(project, row))
    }
    await sleep(ANSWER_POLL_MS)
  }
}

function isCancelled(project: Project, { attemptId }: QueueRow): boolean {
  try {
    requireNotCancelled(project, attemptId)
    return false
  } catch (error) {
    if (errorCode(error) === 'cancelled') return true
    throw error
  }
}
