// A command's place in the landing queue.
//
// The turn goes to the oldest entry whose command is running, and stays until that leaves, dies or
// is suspended. The turn only saves checks: whoever has lost it finds out before accepting, and the
// accepted head is still swapped under the acceptance lock.
import { mkdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  currentScope,
  type ProcessGroup,
  stopIfCancelled,
  withScope,
} from '../../system/command-scope.js'
import { RefusedError } from '../../system/errors.js'
import { newId } from '../../system/ids.js'
import { tryLock } from '../../system/lock.js'
import { startWatchdog, type Watchdog } from '../../system/run-process-group.js'
import { requireNotCancelled } from '../attempts/cancelled.js'
import type { Project } from '../project.js'
import type { QueueRow, Ticket } from '../store/queue.js'
import { ownPidNamespace, presenceFile, presenceOf } from './presence.js'
import { WaitingNotices } from './waiting-notices.js'

const POLL_MS = 100
const QUICK_POLL_MS = 10

/** The turn was lost, or a member of the batch has left. The work in hand is to be done again. */
export class QueueChanged extends Error {}

/** Joins the queue before it first yields, and leaves when `use` ends. */
export async function withPlace<T>(
  project: Project,
  ticket: Ticket,
  use: (place: Place) => Promise<T>,
): Promise<T> {
  const id = newId('Q_')
  const file = presenceFile(project, id)
  mkdirSync(dirname(file), { recursive: true })
  const lock = tryLock(file)!
  try {
    project.queue.add({ ...ticket, id, pid: process.pid, pidNamespace: ownPidNamespace() })
    return await use(new Place(project, id))
  } finally {
    lock.release()
    forget(project, id)
  }
}

/** Runs `action` with the turn, and again if the turn is lost meanwhile. For a ticket with no key. */
export function withTurn<T>(
  project: Project,
  ticket: Ticket,
  action: (place: Place) => Promise<T>,
): Promise<T> {
  return withPlace(project, ticket, async (place) => {
    while (await place.wait()) {
      try {
        return await action(place)
      } catch (error) {
        if (!(error instanceof QueueChanged)) throw error
      }
    }
    throw lostPlace()
  })
}

export function lostPlace(): RefusedError {
  const message = "this command was taken out of the queue, as 'git hop cancel --check' does"
  return new RefusedError('check_stopped', message, {
    next: 'find out why the check was stopped, then run the command again',
  })
}

/** Ends the hook or check of a suspended command, which cannot do that itself. */
export function endProgramOfSuspended(project: Project, row: QueueRow): void {
  // The suspended parent has not reaped the group's first process, so the id is still that group's.
  if (row.processGroup && presenceOf(project, row) === 'suspended') {
    startWatchdog(row.processGroup).endGroup()
  }
}

export class Place {
  private readonly notices: WaitingNotices

  constructor(
    private readonly project: Project,
    readonly id: string,
  ) {
    this.notices = new WaitingNotices(project, id)
  }

  /** Undefined once its batch was accepted or stopped. Throws if its attempt was cancelled before that. */
  row(): QueueRow | undefined {
    return this.project.database.snapshot(() => {
      const row = this.project.queue.find(this.id)
      if (row) requireNotCancelled(this.project, row.attemptId)
      return row
    })
  }

  /** Waits until it has the turn, is asked for a candidate, or is no longer in the queue. */
  async wait(): Promise<QueueRow | undefined> {
    for (;;) {
      const row = this.row()
      if (!row) return undefined
      if (currentScope().signal?.aborted) stopIfCancelled()
      if (row.hasTurn || row.step === 'asked') return row
      if (this.takeTurn()) return this.row()
      this.notices.tellIfDue()
      await this.pause()
    }
  }

  requireTurn(): QueueRow {
    const row = this.row()
    if (!row?.hasTurn) throw new QueueChanged()
    return row
  }

  /**
   * Runs `action` for as long as `stillWanted` does not throw. If it does, the hook or check that is
   * running is ended, and that error is thrown. They are also ended if this process is killed.
   */
  async watch<T>(stillWanted: () => unknown, action: () => Promise<T>): Promise<T> {
    const outer = currentScope()
    const stop = new AbortController()
    const signal = AbortSignal.any([stop.signal, ...(outer.signal ? [outer.signal] : [])])
    const guarded = (step: () => unknown): void => {
      try {
        step()
      } catch (error) {
        stop.abort(error)
      }
    }
    let watchdog: Watchdog | undefined
    const onProcessGroup = (group: ProcessGroup | undefined): void => {
      watchdog?.dismiss()
      watchdog = group && startWatchdog(group.id)
      if (signal.aborted) endGroup()
      const { id = null, parent = process.pid } = group ?? {}
      guarded(() => this.project.queue.setProcess(this.id, parent, id))
    }
    // In the server, the signal does not reach the program, which is the caller's child.
    const endGroup = (): void => outer.runInCaller && watchdog?.endGroup()
    const checkCaller = (): void => {
      outer.checkCaller?.()
      guarded(stillWanted)
    }
    signal.addEventListener('abort', endGroup)
    const timer = setInterval(guarded, POLL_MS, stillWanted)
    try {
      return await withScope({ signal, checkCaller, onProcessGroup }, action)
    } catch (error) {
      // A hook that was ended from outside seems to have failed.
      guarded(stillWanted)
      throw stop.signal.aborted ? stop.signal.reason : error
    } finally {
      clearInterval(timer)
      signal.removeEventListener('abort', endGroup)
    }
  }

  /** A batch is built one member at a time, so except during a check, this listens for its cue. */
  private async pause(): Promise<void> {
    const { queue } = this.project
    if (queue.isChecking()) return sleep(POLL_MS)
    for (let slept = 0; slept < POLL_MS && queue.isIdle(this.id); slept += QUICK_POLL_MS) {
      await sleep(QUICK_POLL_MS)
    }
  }

  private takeTurn(): boolean {
    const { project, id } = this
    const isFree = (rows: QueueRow[]): boolean => {
      const own = rows.findIndex((row) => row.id === id)
      const before = rows.filter((row, index) => index < own || row.hasTurn)
      return own >= 0 && before.every((row) => presenceOf(project, row) !== 'running')
    }
    // The first look takes no lock, and usually ends at the first row.
    if (!isFree(project.queue.all())) return false
    const rows = project.database.unsyncedTransaction(() => {
      const rows = project.queue.all()
      if (!isFree(rows)) return undefined
      project.queue.giveTurn(id)
      return rows
    })
    for (const row of rows ?? []) {
      if (presenceOf(project, row) === 'gone') forget(project, row.id)
      else if (row.hasTurn) endProgramOfSuspended(project, row)
    }
    return !!rows
  }
}

function forget(project: Project, id: string): void {
  try {
    rmSync(presenceFile(project, id), { force: true })
    project.queue.remove(id)
  } catch {
    // An entry that nobody holds counts for nothing, and the next turn removes it.
  }
}
