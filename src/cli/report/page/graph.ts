import type { StateKind } from '../../../hop/store/state-format.js'
import type { Report } from '../../../hop/views/report.js'
import { plural } from '../../../system/wording.js'
import { ago, kindOf, shortId } from '../../state-words.js'
import { agentTag, fill, h, linkTo, verdictMark, withAttributes } from './dom.js'
import { graphRows, kindIcon } from './drawing.js'

export type StateRow = Report['states'][number]

const LEGEND: StateKind[] = ['prompt', 'checkpoint', 'proposal', 'accepted']

export function graphSection(report: Report): HTMLElement {
  const { states, more } = report
  const drawings = graphRows(states)
  const rows = states.map((state, index) => row(state, drawings[index]!, report.createdAt))
  const list = h('div.rows', rows)
  const whole = `${more ? 'the newest ' : ''}${plural(states.length, 'state')}`
  const count = withAttributes(h('span.quiet', whole), { role: 'status' })
  const search = withAttributes(h('input') as HTMLInputElement, {
    type: 'search',
    placeholder: 'Filter by prompt, agent, path or id',
    'aria-label': 'Filter the states',
  })

  let texts: string[] | undefined
  search.addEventListener('input', () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean)
    texts ??= states.map((state) => searchableText(report, state))
    rows.forEach(
      (each, index) => (each.hidden = !words.every((word) => texts![index]!.includes(word))),
    )
    list.classList.toggle('filtered', words.length > 0)
    const found = rows.filter(({ hidden }) => !hidden).length
    fill(count, words.length > 0 ? `${found} of ${whole}` : whole)
  })
  return h(
    'section.graph',
    h('header', h('h2', 'Graph'), count, search),
    list,
    h(
      'footer.quiet',
      LEGEND.map((kind) => h('span', kindIcon(kind), kind)),
      h('span.when', '↑ ↓ to move, / to filter'),
    ),
  )
}

function row(state: StateRow, drawing: SVGElement, now: number): HTMLElement {
  const { id, kind, origin, title, verdict, agent, createdAt } = state
  return linkTo(
    id,
    `row.${kind}`,
    drawing,
    h('span.title', title),
    origin && kindOf(state) !== kind && h('span.pill', origin),
    verdictMark(verdict),
    h('span.who', agentTag(agent)),
    h('span.id', shortId(id)),
    h('span.age.quiet', ago(createdAt, now)),
  )
}

function searchableText({ prompts, diffs }: Report, state: StateRow): string {
  const paths = state.diff === null ? [] : diffs[state.diff]!.files.map(({ path }) => path)
  const asked = state.promptIds.map((id) => prompts[id]!.text)
  const { id, attemptId, commit, kind, origin, agent, title, summary, verdict } = state
  return [id, attemptId, commit, kind, origin, agent, title, summary, verdict, ...asked, ...paths]
    .join('\n')
    .toLowerCase()
}
