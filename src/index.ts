export {
  CheckFailedError,
  CommandError,
  ConflictError,
  ProofError,
  RaceError,
  RefusedError,
  UsageError,
} from './system/errors.js'
