import type { Report } from '../../../hop/views/report.js'
import { plural } from '../../../system/wording.js'
import {
  ago,
  boardRemarks,
  boardSummary,
  checkRemark,
  commandLine,
  shortId,
  stageOf,
} from '../../state-words.js'
import { agentTag, type Child, counts, h, linkTo, mark } from './dom.js'

export type AttemptRow = Report['attempts'][number]

export function boardSection(report: Report): HTMLElement {
  const { attempts } = report
  return h(
    'section.board',
    h(
      'header',
      h('h2', 'Board'),
      h('span.quiet', attempts.length ? boardSummary(attempts) : 'No attempt is open'),
    ),
    h(
      'div.cards',
      attempts.map((attempt) => card(report, attempt)),
    ),
  )
}

export function boardRemarkList(row: AttemptRow): Child {
  return boardRemarks(row).map(({ tone, text }) => h(`li.${tone}`, mark(tone), h('span', text)))
}

function card(report: Report, row: AttemptRow): HTMLElement {
  const { attempt, title, stage, diff, unsaved } = row
  const total = diff === null ? undefined : report.diffs[diff]!.total
  const checks = row.checks.map(({ id, on }) => {
    const check = { ...report.evidence[id]!, on }
    const { tone, text } = checkRemark(check)
    return h(`li.${tone}`, mark(tone), h('span', h('code', commandLine(check.command)), ` ${text}`))
  })
  return linkTo(
    attempt.id,
    'card',
    h(
      'div.line',
      agentTag(attempt.agent),
      h('span.id', shortId(attempt.id)),
      h(`span.pill.${stage}`, stageOf(row)),
    ),
    h('h3', title),
    h('ul.remarks', checks, boardRemarkList(row)),
    h(
      'div.line.quiet',
      total && [h('span', plural(total.files, 'file')), counts(total)],
      unsaved.length > 0 && h('span', `· ${unsaved.length} not checkpointed`),
      h('span.when', ago(attempt.activeAt, report.createdAt)),
    ),
  )
}
