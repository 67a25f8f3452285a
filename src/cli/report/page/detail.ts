// The panel with the details of one state or attempt.
import { branchName } from '../../../git/refs/branch-name.js'
import type { Report, Story } from '../../../hop/views/report.js'
import { plural } from '../../../system/wording.js'
import {
  ago,
  checkRemark,
  commandLine,
  INCOMING_EDGE_LABELS,
  kindOf,
  shortId,
  stageOf,
} from '../../state-words.js'
import { type AttemptRow, boardRemarkList } from './board.js'
import { agentTag, type Child, counts, dateLabel, h, linkTo, mark, verdictMark } from './dom.js'
import { kindIcon } from './drawing.js'
import type { StateRow } from './graph.js'
import { diffView } from './patch.js'

export function stateDetail(report: Report, state: StateRow): Child {
  const { id, kind, title, summary, baseId, attemptId } = state
  const later = report.states.flatMap((other) =>
    other.edges.flatMap(({ type, target }) =>
      target === id ? [[INCOMING_EDGE_LABELS[type], other.id] as const] : [],
    ),
  )
  const related = [
    ['builds on', baseId] as const,
    ...state.edges.map(({ type, target }) => [type, target] as const),
    ...later,
  ]
  return [
    h(
      'div.line',
      h(`span.pill.${kind}`, kindOf(state)),
      agentTag(state.agent),
      h('span.id', id),
      dateLabel(state.createdAt),
    ),
    h('h2', title),
    summary?.startsWith(`${title}\n`) && h('p.text.quiet', summary.slice(title.length).trim()),
    definitionList([
      ...related.map(([label, other]): Definition => [label, other && reference(report, other)]),
      ['branch', state.branch && h('code', branchName(state.branch))],
      ['commit', kind === 'accepted' && h('code', state.commit.slice(0, 10))],
    ]),
    workSections(report, state, id, attemptId),
    taskSection(report, state.taskId, id),
  ]
}

export function attemptDetail(report: Report, row: AttemptRow): Child {
  const { attempt, title, stage, workspace, unsaved } = row
  const active = `active ${ago(attempt.activeAt, report.createdAt)}`
  return [
    h(
      'div.line',
      h(`span.pill.${stage}`, stageOf(row)),
      agentTag(attempt.agent),
      h('span.id', attempt.id),
      h('span.when.quiet', active),
    ),
    h('h2', title),
    definitionList([
      ['builds on', reference(report, attempt.baseId)],
      ['newest state', reference(report, attempt.headId)],
      ['edited since', unsaved.length > 0 && plural(unsaved.length, 'file')],
      ['workspace', workspace && h('code', workspace)],
    ]),
    h('ul.remarks', boardRemarkList(row)),
    workSections(report, row, attempt.id, attempt.id),
    taskSection(report, attempt.taskId, attempt.id),
  ]
}

function section(name: string, heading: Child, ...body: Child[]): HTMLElement {
  return h(`section.${name}`, h('h3', heading), body)
}

/** Lists one task's states, from its first prompt to its landing. */
function taskSection({ states }: Report, taskId: string | null, current: string): Child {
  const steps = states.filter((state) => taskId && state.taskId === taskId).reverse()
  const links = steps.map(({ id, kind, title, verdict }) =>
    linkTo(
      id,
      `row.${kind}${id === current ? '.current' : ''}`,
      kindIcon(kind),
      h('span.title', title),
      verdictMark(verdict),
      h('span.id', shortId(id)),
    ),
  )
  return steps.length > 1 && section('task', 'The whole task', h('div.box', links))
}

type Definition = [label: string, value: Child]

function definitionList(all: Definition[]): HTMLElement {
  return h(
    'dl',
    all.map(([label, value]) => value && h('div', h('dt', label), h('dd', value))),
  )
}

/** A link to a state, or its bare id if the report does not hold it. */
function reference({ states }: Report, id: string): HTMLElement {
  return states.some((state) => state.id === id)
    ? linkTo(id, 'ref', shortId(id))
    : h('code', shortId(id))
}

function workSections(
  report: Report,
  { promptIds, checks, diff }: Story,
  id: string,
  attemptId: string | null,
): Child {
  const answer = attemptId && report.answers[attemptId]
  const changes = diff === null ? undefined : report.diffs[diff]!
  return [
    promptIds.length > 0 &&
      section(
        'prompts',
        promptIds.length > 1 ? 'Prompts' : 'Prompt',
        promptIds.map((each) => h('blockquote.text', report.prompts[each]!.text)),
      ),
    checks.length > 0 &&
      section(
        'evidence',
        'Evidence',
        checks.map((check) => checkView(report, check)),
      ),
    changes &&
      section(
        'changes',
        ['Changes', h('span.when', plural(changes.total.files, 'file')), counts(changes.total)],
        diffView(changes, `git hop diff ${shortId(id)}`),
      ),
    answer && section('answer', 'Answer', h('blockquote.text', answer)),
  ]
}

function checkView(report: Report, { id, on }: Story['checks'][number]): HTMLElement {
  const check = { ...report.evidence[id]!, on }
  const { tone, text } = checkRemark(check)
  const details = h(
    'details.box',
    h(
      'summary',
      mark(tone),
      h('span.path', commandLine(check.command)),
      h('span.when.quiet', text),
    ),
    check.output
      ? h('pre', check.output.replace(/\r\n?/g, '\n').replace(/^\n+/, ''))
      : h('p.note', 'It printed nothing'),
  )
  details.toggleAttribute('open', tone === 'bad')
  return details
}
