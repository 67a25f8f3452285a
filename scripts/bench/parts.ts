// What the benchmark can time, and which of it the table needs on which repository.
import { timeCommands, timeHopHooks } from './commands.js'
import { timeBoard, timePlainGit, timeQueue } from './crowd.js'
import { timeDependencies } from './dependencies.js'
import type { Figures, Plan } from './figures.js'
import { timeByHand, timeFirstTask, timeTask } from './hop.js'
import { timeCli, timeFirstCheckpoint, timeLargeRollback, timeSdk, timeTurn } from './hyperion.js'
import { timePeers } from './peers.js'
import {
  measureLargeFile,
  measureServerMemory,
  measureSmallChange,
  timeWithManyRecords,
} from './scale.js'
import { PREFIX } from './targets.js'
import type { Workload } from './workload.js'

type Part = (workload: Workload, figures: Figures, plan: Plan) => Promise<void>

export const PARTS = {
  peers: timePeers,
  sdk: timeSdk,
  cli: timeCli,
  turn: timeTurn,
  'first-checkpoint': timeFirstCheckpoint,
  'large-rollback': timeLargeRollback,
  'by-hand': timeByHand,
  task: timeTask,
  'first-task': timeFirstTask,
  queue: timeQueue,
  board: timeBoard,
  'plain-git': timePlainGit,
  dependencies: timeDependencies,
  commands: (workload, figures, plan) =>
    timeCommands(workload, figures, plan, ['CLI', 'SDK', 'MCP']),
  hooks: timeHopHooks,
  memory: measureServerMemory,
  'small-change': measureSmallChange,
  'large-file': measureLargeFile,
  records: timeWithManyRecords,
} satisfies Record<string, Part>

export type PartName = keyof typeof PARTS

interface Subject {
  /** How many files to generate. Without it, the subject is the real project. */
  files?: number
  prefix: string
  settings?: Record<string, string>
  parts: PartName[]
  /** Those behind the README's figures. Only they are timed again in a further run. */
  headlines?: PartName[]
}

/** These start from what the part before left, whose free workspaces take minutes to make. */
export const REUSE_WORKSPACES: PartName[] = ['queue', 'board']

/** Parts that delete many files come last, since ext4 is then slow to make new ones for a minute. */
export const SUBJECTS: Record<string, Subject> = {
  small: {
    files: 1000,
    prefix: PREFIX.small,
    parts: ['peers', 'sdk', 'cli', 'by-hand', 'task', 'small-change', 'plain-git'],
  },
  real: { prefix: PREFIX.real, parts: ['large-rollback', 'dependencies'] },
  plumbing: {
    files: 50_000,
    prefix: PREFIX.plumbing,
    settings: { HOP_BACKEND: 'git' },
    parts: ['sdk', 'task'],
  },
  large: {
    files: 50_000,
    prefix: '',
    // prettier-ignore
    parts: [
      'peers', 'sdk', 'cli', 'turn', 'first-checkpoint', 'large-rollback',
      'memory', 'by-hand', 'task', 'queue', 'board',
    ],
    headlines: ['peers', 'sdk', 'cli', 'by-hand', 'task', 'queue'],
  },
}
