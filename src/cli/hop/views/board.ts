import { relative } from 'node:path'
import { openProject } from '../../../hop/open-project.js'
import { type Board, board, type BoardRow, type TaskBranchRow } from '../../../hop/views/board.js'
import { listed, plural, quoteList } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import {
  ago,
  boardRemarks,
  boardSummary,
  nextStep,
  shortId,
  stageOf,
  type Step,
} from '../../state-words.js'
import { table } from '../../table.js'
import { type Colours, coloursFor, safe } from '../../text.js'
import { checkLine, clip, indented, paragraphs, remarkLine } from './layout.js'
import { queueLines, runningCheckLines } from './queue-lines.js'

export const boardCommand = defineCommand({
  name: 'board',
  summary: 'Show what needs you, what is landing, and what every open attempt holds',
  description:
    'It counts edits that are in no checkpoint yet, and really merges them: with the branch, and ' +
    'with each other attempt. It takes no lock, and changes no file, ref or state.',
  options: { all: { type: 'boolean', describe: 'Show landed attempts in full too' } },
  served: true,
  repeatable: true,
  examples: [
    ['git hop board', 'What are my agents doing?'],
    ['watch git hop board', 'Keep an eye on them'],
  ],
  async run({ all }, context) {
    const data = await board(await openProject(context))
    const c = coloursFor(context)
    const isEmpty = data.attempts.length === 0
    const lines = paragraphs(
      ...sections(c, data, context.cwd, !!all),
      isEmpty ? [] : [c.dim(boardSummary(data.attempts))],
    )
    const notes = isEmpty ? ["no attempt is open; 'git hop begin PROMPT' starts one"] : []
    return { data, lines, notes }
  },
})

function sections(c: Colours, data: Board, cwd: string, unfolded: boolean): string[][] {
  const rowsOf = (group: BoardRow['group']): BoardRow[] =>
    data.attempts
      .filter((row) => row.group === group && !row.reconciledIn)
      .sort((a, b) => Number(!!b.review) - Number(!!a.review))
  const cards = (group: BoardRow['group']): string[][] =>
    rowsOf(group).map((row) => card(c, row, cwd))
  const section = (heading: string, ...blocks: string[][]): string[] => {
    const body = paragraphs(...blocks)
    return body.length > 0 ? [c.bold(heading), ...indented(body)] : []
  }
  return [
    section('Needs you', ...cards('needs_you'), behindLines(c, data.branchesBehind)),
    section('Landing queue', [...queueLines(c, data.queue), ...runningCheckLines(c, data.queue)]),
    section('Working', ...cards('working')),
    section('Branches', table(data.branches.map((branch) => branchCells(c, branch)))),
    section('Landed', ...(unfolded ? cards('landed') : [foldedLines(c, rowsOf('landed'))])),
  ]
}

function card(c: Colours, row: BoardRow, cwd: string): string[] {
  const { attempt, title, paths, unsaved, workspace, review } = row
  const proposalId = review?.proposalId ?? (row.stage === 'proposed' && row.proposalId)
  const facts = [
    attempt.agent && c.cyan(safe(attempt.agent)),
    row.reconciles && (review ? 'conflict resolved' : 'resolving a conflict'),
    stageOf(row) + (proposalId ? ` as ${c.magenta(shortId(proposalId))}` : ''),
    c.dim(ago(review?.since ?? attempt.activeAt)),
    workspace && c.dim(safe(relative(cwd, workspace) || 'here')),
  ]
  const pending = unsaved.length > 0 ? c.dim(` (${unsaved.length} not checkpointed)`) : ''
  const steps = [
    review && { text: 'read it', command: `git hop diff ${shortId(review.proposalId)}` },
    row.group === 'needs_you' && nextStep(row),
  ]
  return [
    `${c.yellow(attempt.name)}  ${c.bold(clip(title))}`,
    ...indented([
      facts.filter(Boolean).join(c.dim(' · ')),
      ...(paths.length > 0
        ? [`${plural(paths.length, 'file')}: ${safe(listed(paths))}${pending}`]
        : []),
      ...row.evidence.map((check) => checkLine(c, check)),
      ...boardRemarks(row).map((remark) => remarkLine(c, remark)),
      ...steps.flatMap((step) => (step ? stepLine(c, step) : [])),
    ]),
  ]
}

function branchCells(c: Colours, { name, attemptName, upstream, pushed }: TaskBranchRow): string[] {
  const state = pushed ? `pushed, and not yet in ${safe(upstream)}` : c.red('not pushed')
  return [c.yellow(attemptName ?? ''), safe(name), state]
}

function foldedLines(c: Colours, landed: BoardRow[]): string[] {
  if (landed.length === 0) return []
  const names = [...new Set(landed.map(({ attempt }) => attempt.name))]
  return [
    listed(names, 12, c.yellow),
    stepLine(c, {
      text: 'free their workspaces for other tasks',
      command: 'git hop complete NAME…',
    }),
  ]
}

function behindLines(c: Colours, branches: string[]): string[] {
  if (branches.length === 0) return []
  return [
    safe(`Accepted work waits for your checkout, on ${quoteList(branches)}`),
    ...indented([
      stepLine(c, { text: 'once it is free and on that branch', command: 'git hop sync' }),
    ]),
  ]
}

function stepLine(c: Colours, { text, command }: Step): string {
  return `${c.dim(`→ ${text}:`)} ${command}`
}
