// All that the report's page shows. The live page is sent the same rows, with no patch or output.
import { basename, relative } from 'node:path'
import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import type { Repository } from '../../git/repository/repository.js'
import type { Project } from '../project.js'
import { board, type Board, type BoardRow } from './board.js'
import { type DiffOutline, type ShownDiff, shownDiffs } from './report-diffs.js'
import { StateRowReader, type StateRows } from './state-rows.js'
import { readStory, shortened, Stories, type Story, type StoryTexts } from './stories.js'

export const DEFAULT_LIMIT = 1000

const REPORT_VERSION = 1
const OUTPUT_CHARACTERS = { shortened: 8000, allFailures: 4_000_000 }

export interface ReportOptions {
  /** How many of the newest states it holds. Default: 1,000. With 0 there is no limit. */
  limit?: number
}

export interface Heading {
  name: string
  branch: string | null
}

export type AttemptRow = Omit<BoardRow, 'evidence'> & Story

export interface BoardRows extends Pick<Board, 'branches' | 'branchesBehind'> {
  attempts: AttemptRow[]
}

export interface Report extends Heading, BoardRows, StateRows, StoryTexts {
  version: number
  createdAt: number
  diffs: (ShownDiff & DiffOutline)[]
}

export async function report(
  project: Project,
  { limit = DEFAULT_LIMIT }: ReportOptions = {},
): Promise<Report> {
  const stories = new Stories()
  const attempts = await boardRows(project, stories)
  const states = new StateRowReader().read(project, stories, limit)
  return {
    version: REPORT_VERSION,
    ...headingOf(project.repository),
    createdAt: Date.now(),
    ...attempts,
    ...states,
    ...stories.texts,
    evidence: withBoundedOutput(stories.texts.evidence),
    diffs: await shownDiffs(project.repository, stories.pairs),
  }
}

export function headingOf(repository: Repository): Heading {
  const { ref } = readHead(repository)
  return { name: basename(repository.root), branch: ref ? branchName(ref) : null }
}

export async function boardRows(project: Project, stories: Stories): Promise<BoardRows> {
  const { attempts, branches, branchesBehind } = await board(project)
  const rows = attempts.map(({ evidence, ...row }) => ({
    ...row,
    workspace: row.workspace && relative(project.repository.root, row.workspace),
    ...stories.add(
      readStory(project, project.states.get(row.attempt.headId), evidence, [
        row.baseTree,
        row.tree,
      ]),
    ),
  }))
  return { attempts: rows, branches, branchesBehind }
}

/** The cause of a failure can be anywhere in its output, so that stays whole while there is room. */
function withBoundedOutput(evidence: StoryTexts['evidence']): StoryTexts['evidence'] {
  let room = OUTPUT_CHARACTERS.allFailures
  const bounded = Object.values(evidence).map((run) => {
    const staysWhole = run.exitCode !== 0 && (room -= run.output.length) >= 0
    const output = staysWhole ? run.output : shortened(run.output, OUTPUT_CHARACTERS.shortened)
    return [run.id, { ...run, output, isShortened: output !== run.output }] as const
  })
  return Object.fromEntries(bounded)
}
