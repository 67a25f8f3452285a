// What is asked of an acceptance, and how it can end.
import { RaceError } from '../../system/errors.js'
import type { Sync } from '../checkout/obstacles.js'
import type { State } from '../store/state-format.js'
import type { GateResults, Gates } from './pass-checks.js'
import type { CandidateRequest } from './prepare-candidate.js'
import type { Destination } from './swap-head.js'

export const MAX_ROUNDS = 3

export interface AcceptRequest extends Gates, CandidateRequest, Destination {}

export interface Accepted extends GateResults {
  state: State
  /** How far the root caught up. Absent if it was left alone. */
  sync?: Sync
}

export function lostRace(): RaceError {
  return new RaceError('lost_race', `the accepted head moved in each of ${MAX_ROUNDS} rounds`, {
    next: 'run the command again',
  })
}
