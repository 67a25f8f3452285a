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
export {
  HyperionWorkspace,
  type HyperionWorkspaceOptions,
  type SnapshotOptions,
} from './hyperion/hyperion-workspace.js'
export type { Diagnosis } from './hyperion/doctor.js'
export type { HotBufferMode, HotBufferOptions } from './hyperion/hot-buffer.js'
export type { Listed } from './hyperion/list.js'
export type { PathDiff } from './hyperion/patch/diff.js'
export type { Recovered } from './hyperion/recover.js'
export type { Restored } from './hyperion/restore.js'
export type { Changes, Status } from './hyperion/status.js'
