// The board: the attempts by what they wait for, the queue, and the last landings.
import type { AttemptRow } from '../../../hop/views/report.js'
import type { StateRow } from '../../../hop/views/state-rows.js'
import { listed, plural } from '../../../system/wording.js'
import { boardRemarks, boardSummary, checkRemark, commandLine, stageOf } from '../../state-words.js'
import { type Block, h } from './dom.js'
import { matchingStates, stateRow, storyTexts } from './graph.js'
import {
  agentTag,
  ageLabel,
  counts,
  listHeading,
  listItem,
  nameTag,
  remarkItem,
  welcome,
} from './labels.js'
import { type List, matching } from './list.js'
import { queueBlocks } from './queue.js'
import { parts } from './source.js'

const MAX_REMARKS = 4
const MAX_LANDINGS = 6

export const boardList: List = {
  name: 'board',
  label: 'Board',
  count: (words) => parts.board && matchingAttempts(words).length,
  has: (id) => !!attemptWithId(id) || lastLandings([]).some((state) => state.id === id),
  draw(words) {
    const rows = matchingAttempts(words)
    const queued = new Set(parts.queue?.entries.map(({ attemptId }) => attemptId))
    const group = (name: AttemptRow['group'], title: string): Block => {
      const own = rows.filter((row) => row.group === name && !queued.has(row.attempt.id))
      own.sort((one, other) => Number(!!other.review) - Number(!!one.review))
      return own.length > 0 && [listHeading(title, String(own.length)), own.map(card)]
    }
    const landings = lastLandings(words)
    return [
      parts.board!.attempts.length === 0 &&
        welcome('No attempt is open', [
          'An attempt gives an agent a workspace of its own. To start one:',
          'git hop begin "PROMPT" -- claude',
        ]),
      rows.length > 0 && h('p.summary.quiet', boardSummary(rows)),
      behindCallout(),
      queueBlocks(),
      group('needs_you', 'Needs you'),
      group('landing', 'Landing'),
      group('working', 'Working'),
      branchBlocks(),
      group('landed', 'Landed, and still open'),
      landings.length > 0 && [listHeading('Last landings'), landings.map((each) => stateRow(each))],
    ]
  },
}

export function attemptWithId(id: string | null): AttemptRow | undefined {
  return parts.board?.attempts.find(({ attempt }) => attempt.id === id)
}

export function stagePill(row: AttemptRow): HTMLElement {
  return h(`span.pill.${row.queued?.status ?? (row.review ? 'warn' : row.stage)}`, stageOf(row))
}

function behindCallout(): Block {
  const { branchesBehind } = parts.board!
  const text = `Landed work has yet to reach ${listed(branchesBehind)}, and is not pushed. Once your checkout is free and on that branch, run `
  return branchesBehind.length > 0 && h('p.callout.warn', text, h('code.command', 'git hop sync'))
}

/** The task branches whose work the upstream does not have yet. */
function branchBlocks(): Block {
  const { branches } = parts.board!
  const rows = branches.map(({ name, attemptName, upstream, pushed }) =>
    h(
      'div.row.task-branch',
      h('code.title', name),
      attemptName && nameTag('id', attemptName),
      pushed ? h('span.pill', `not yet in ${upstream}`) : h('span.pill.warn', 'not pushed'),
    ),
  )
  return rows.length > 0 && [listHeading('Branches', String(rows.length)), rows]
}

function lastLandings(words: string[]): StateRow[] {
  const states = parts.graph ? matchingStates(words) : []
  return states.filter(({ isLanding }) => isLanding).slice(0, MAX_LANDINGS)
}

function matchingAttempts(words: string[]): AttemptRow[] {
  const board = parts.board!
  // A reconciliation stands for the attempt whose work it has taken over.
  const rows = board.attempts.filter(({ reconciledIn }) => !reconciledIn)
  return matching(rows, words, (row) => {
    const { id, name, agent } = row.attempt
    const facts = [id, name, agent, row.title, stageOf(row), row.verdict]
    return [...facts, ...storyTexts(board, row)]
  })
}

function card(row: AttemptRow): HTMLElement {
  const { diffs, evidence } = parts.board!
  const { attempt, title, diff, unsaved } = row
  const total = diff === null ? undefined : diffs[diff]!.total
  const checks = row.checks.map((use) => {
    const check = { ...evidence[use.id]!, ...use }
    return remarkItem(checkRemark(check), [h('code', commandLine(check.command)), ' '])
  })
  const remarks = boardRemarks(row)
  const hidden = remarks.length - MAX_REMARKS
  return listItem(
    attempt.id,
    'card',
    h('div.line', agentTag(attempt.agent), nameTag('id', attempt.name), stagePill(row)),
    h('h3', title),
    h(
      'ul.remarks',
      checks,
      remarks.slice(0, MAX_REMARKS).map((remark) => remarkItem(remark)),
      hidden > 0 && remarkItem({ tone: 'plain', text: `and ${hidden} more` }),
    ),
    h(
      'div.line.quiet',
      total && [h('span', plural(total.files, 'file')), counts(total)],
      unsaved.length > 0 && h('span.unsaved', `· ${unsaved.length} not checkpointed`),
      ageLabel(attempt.activeAt),
    ),
  )
}
