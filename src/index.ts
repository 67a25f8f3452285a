export {
  CheckFailedError,
  CommandError,
  ConflictError,
  ProofError,
  RaceError,
  RefusedError,
  UsageError,
} from './system/errors.js'
export { HopProject, type HopProjectOptions } from './hop/hop-project.js'
export type { Attempt } from './hop/attempts/attempt.js'
export type { Evidence } from './hop/checks/evidence.js'
export type { Publication } from './hop/publication/verdict.js'
export type { State } from './hop/states/state.js'
