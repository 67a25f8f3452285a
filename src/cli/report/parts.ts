// What the page is given. A report holds its parts from the start; 'git hop ui' sends each part
// again whenever it changes, and answers the requests below.
import type { QueueView } from '../../hop/views/queue.js'
import type { BoardRows, Heading } from '../../hop/views/report.js'
import type { DiffOutline, ShownDiff } from '../../hop/views/report-diffs.js'
import type { StateRows } from '../../hop/views/state-rows.js'
import type { StoryTexts } from '../../hop/views/stories.js'
import type { Turn } from '../../hyperion/commands/turns.js'
import type { Remark } from '../state-words.js'

/** What the stories of one part refer to. */
export interface Tables extends StoryTexts {
  diffs: DiffOutline[]
}

export interface Parts {
  heading: Heading
  board: Tables & BoardRows
  graph: Tables & StateRows
  queue: QueueView
  turns: { turns: Turn[]; more: boolean }
}

export interface Failure {
  code: string
  message: string
  next: string
}

/** One event of the live page. A part that cannot be read comes as a failure. */
export type Update = {
  [Name in keyof Parts]: { name: Name; value?: Parts[Name]; failure?: Failure }
}[keyof Parts]

export type ActionName = 'approve' | 'cancel' | 'undo' | 'undo-turn' | 'redo-turn'

export interface ActionRequest {
  action: ActionName
  id: string
  /** Why an attempt is cancelled. */
  reason?: string
}

export interface Effect extends Remark {
  /** A command that the text introduces. */
  command?: string
}

/** What an action would do. */
export interface Preview {
  question: string
  /** The title of what it acts on. */
  subject: string
  effects: Effect[]
  /** The files of a rollback or a redo, each with what would be done to it. */
  steps?: string[]
  diff?: ShownDiff
  /** The command that does the same, and the one that shows the diff. */
  command: string
  diffCommand?: string
}

/** `seen` stands for the preview. The action runs only if its preview is still the same. */
export interface Offer {
  preview: Preview
  seen: string
}

/** The live page's requests, by path. */
export interface Requests {
  diff: [request: { from: string; to: string }, answer: ShownDiff]
  'turn-diff': [request: { turn: string; step?: number }, answer: ShownDiff]
  output: [request: { id: string }, answer: string]
  preview: [request: ActionRequest, answer: Offer]
  act: [request: ActionRequest & { seen: string }, answer: { notes: string[] }]
}
