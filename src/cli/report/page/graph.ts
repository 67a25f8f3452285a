import type { StateKind } from '../../../hop/store/state-format.js'
import type { StateRow } from '../../../hop/views/state-rows.js'
import type { Story } from '../../../hop/views/stories.js'
import { plural } from '../../../system/wording.js'
import { kindOf, shortId } from '../../state-words.js'
import type { Tables } from '../parts.js'
import { h, keyed, type Keyed } from './dom.js'
import { drawGraph, kindIcon } from './drawing.js'
import { agentTag, ageLabel, listHeading, listItem, verdictMark, welcome } from './labels.js'
import { type List, matching } from './list.js'
import { parts } from './source.js'

const LEGEND: StateKind[] = ['prompt', 'checkpoint', 'proposal', 'accepted']

export const graphList: List = {
  name: 'graph',
  label: 'Graph',
  count: (words) => parts.graph && matchingStates(words).length,
  has: (id) => !!stateWithId(id),
  draw(words) {
    const { states, more } = parts.graph!
    if (states.length === 0) {
      return welcome('Nothing is on record yet', [
        'Each prompt, checkpoint, proposal and landing is drawn here. To begin:',
        'git hop begin "PROMPT"',
      ])
    }
    const whole = `${more ? 'the newest ' : ''}${plural(states.length, 'state')}`
    if (words.length > 0) {
      const found = matchingStates(words)
      return [
        listHeading('Graph', `${found.length} of ${whole}`),
        found.map((each) => stateRow(each)),
      ]
    }
    const heading = listHeading('Graph', whole)
    heading.append(
      h(
        'span.legend.quiet',
        LEGEND.map((kind) => h('span', kindIcon(kind), kind)),
      ),
    )
    const maxWidth = Math.min(200, innerWidth / 5)
    const lines = keyed([states.map(({ id, lanes }) => [id, lanes]), maxWidth], () =>
      graphLines(states, maxWidth),
    )
    return [heading, lines, states.map((state) => stateRow(state, 'in-graph'))]
  },
}

function graphLines(states: StateRow[], maxWidth: number): HTMLElement {
  const { width, pictures } = drawGraph(states, maxWidth)
  document.body.style.setProperty('--graph-width', `${width}px`)
  return h('div.lines', pictures)
}

export function stateWithId(id: string | null): StateRow | undefined {
  return parts.graph?.states.find((state) => state.id === id)
}

export function stateRow(state: StateRow, place: 'alone' | 'in-graph' = 'alone'): Keyed {
  const { id, kind, origin, title, verdict, agent, createdAt, undoneBy } = state
  return keyed([id, verdict, undoneBy, place], () =>
    listItem(
      id,
      `row.${place}.${kind}${undoneBy ? '.undone' : ''}`,
      place === 'alone' && kindIcon(kind),
      h('span.title', title),
      undoneBy ? h('span.pill.warn', 'undone') : kindOf(state) !== kind && h('span.pill', origin),
      agentTag(agent),
      h('span.verdict', verdictMark(verdict)),
      h('span.id', shortId(id)),
      ageLabel(createdAt),
    ),
  )
}

export function matchingStates(words: string[]): StateRow[] {
  const graph = parts.graph!
  return matching(graph.states, words, (state) => {
    const { id, attemptId, commit, kind, origin, agent, title, summary, verdict, undoneBy } = state
    const facts = [id, attemptId, state.name, commit, kind, origin, agent, title, summary, verdict]
    return [...facts, undoneBy && 'undone', ...storyTexts(graph, state)]
  })
}

/** The prompts and the paths of a state or an attempt, for the filter. */
export function storyTexts({ prompts, diffs }: Tables, { promptIds, diff }: Story): string[] {
  return [...promptIds.map((id) => prompts[id]!.text), ...(diff === null ? [] : diffs[diff]!.paths)]
}
