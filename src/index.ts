export {
  AwaitingReviewError,
  CheckFailedError,
  CommandError,
  ConflictError,
  ProofError,
  RaceError,
  RefusedError,
  UsageError,
} from './system/errors.js'
export { HopProject, type HopProjectOptions } from './hop/hop-project.js'
export type { Attempt } from './hop/store/attempts.js'
export type { Evidence } from './hop/store/evidence.js'
export type { Publication } from './hop/store/publications.js'
export type { State } from './hop/store/state-format.js'
export {
  HyperionWorkspace,
  type HyperionWorkspaceOptions,
  type SnapshotOptions,
} from './hyperion/hyperion-workspace.js'
export type { Diagnosis } from './hyperion/commands/doctor.js'
export type { HotBufferMode, HotBufferOptions } from './hyperion/store/hot-buffer.js'
export type { Listed } from './hyperion/commands/list.js'
export type { PathDiff } from './hyperion/commands/diff.js'
export type { Recovered } from './hyperion/commands/recover.js'
export type { Restored } from './hyperion/commands/restore.js'
export type { Changes, Status } from './hyperion/commands/status.js'
export type { Step, Turn } from './hyperion/commands/turns.js'
export type { Redone, UndoneTurn } from './hyperion/commands/undo-turn.js'
