// The checks of a batch, as the command that has the turn runs them.
import { currentScope } from '../../system/command-scope.js'
import type { Project } from '../project.js'
import { type Batch, requireAllPresent } from '../queue/batch.js'
import type { Place } from '../queue/place.js'
import { whileShown } from '../queue/running-check.js'
import { batchNotice } from '../queue/waiting-notices.js'
import type { Evidence } from '../store/evidence.js'
import type { State } from '../store/state-format.js'
import { type CheckMonitor, type Gates, passChecks, type PassedChecks } from './pass-checks.js'

/** Checks the last member's tree, which holds all the others. Stops if one of them withdraws. */
export function checkBatch(
  project: Project,
  place: Place,
  gates: Gates,
  head: State,
  batch: Batch,
): Promise<PassedChecks> {
  const rows = batch.map(({ row }) => row)
  const isShared = rows.length > 1
  const checkedWith = rows.flatMap(({ stateId }) => stateId ?? [])
  // Whose run a shared one is shows only afterwards, so until then it is nobody's evidence or output.
  const shared = {
    recheck: gates.recheck,
    check: gates.check && { ...gates.check, stateId: null, checkedWith },
  }
  const monitor: CheckMonitor = (command, run) => {
    if (isShared) currentScope().tell?.(batchNotice(project, rows.slice(1)))
    const members = rows.map(({ id }) => id)
    return whileShown(project, { entryId: place.id, members, command }, run)
  }
  const target = { head, tree: batch.at(-1)!.unsaved.state.tree, attemptId: rows[0]!.attemptId }
  return place.watch(
    () => requireIntact(project, place, batch),
    () => passChecks(project, { ...(isShared ? shared : gates), monitor }, target),
  )
}

/** Throws unless this command still has the turn, and every member still wants to land. */
export function requireIntact(project: Project, place: Place, batch: Batch): void {
  place.requireTurn()
  requireAllPresent(project, batch)
}

/** Gives each member's accepted state its evidence. Call it in the transaction that accepts them. */
export function recordChecks(project: Project, batch: Batch, runs: readonly Evidence[]): void {
  for (const { row, unsaved } of batch) {
    for (const run of runs) {
      const own = batch.length > 1 ? project.evidence.copyFor(row.stateId!, run) : run
      project.evidence.addToLanding(unsaved.state.id, own)
    }
  }
}
