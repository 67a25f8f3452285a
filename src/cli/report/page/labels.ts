// The small pieces that lists and details share.
import type { Total } from '../../../hop/views/diff-total.js'
import type { Verdict } from '../../../hop/views/evidence.js'
import { ago, type Remark } from '../../state-words.js'
import { safe } from '../../text.js'
import type { Effect, Failure } from '../parts.js'
import { type Child, h, withAttributes } from './dom.js'

const AGENT_HUES = 6
const NAME_END = 8
const MARKS = { good: '✓', bad: '✕', warn: '!', plain: '•' }

const hues = new Map<string, number>()

/** A link that selects a state, an attempt, a turn or a step. */
export function linkTo(id: string, classes: string, ...children: Child[]): HTMLElement {
  return withAttributes(h(`a.${classes}`, children), { href: `#${id}` })
}

/** A link in a list. The arrow keys reach it, and only the selected one is a tab stop. */
export function listItem(id: string, classes: string, ...children: Child[]): HTMLElement {
  return withAttributes(linkTo(id, `item.${classes}`, children), { tabindex: -1 })
}

/** The class that gives an agent its colour, on its name and on its lines in the graph. */
export function colourClassOf(agent: string | null): string {
  if (!agent) return 'plain'
  if (!hues.has(agent)) hues.set(agent, hues.size % AGENT_HUES)
  return `hue${hues.get(agent)}`
}

export function agentTag(agent: string | null): Child {
  return agent && nameTag(`agent.${colourClassOf(agent)}`, agent)
}

/** A name with too little room loses its middle, since similar names differ at the end. */
export function nameTag(classes: string, name: string): HTMLElement {
  const letters = [...name]
  const parts = [letters.slice(0, -NAME_END), letters.slice(-NAME_END)]
  const spans = parts.map((part) => h('span', part.join('')))
  return withAttributes(h(`span.name.${classes}`, spans), { title: safe(name) })
}

export function mark(tone: Remark['tone']): HTMLElement {
  return h(`span.mark.${tone}`, MARKS[tone])
}

export function verdictMark(verdict: Verdict | null): Child {
  return (
    verdict &&
    withAttributes(mark(verdict === 'passed' ? 'good' : 'bad'), { title: `Checks ${verdict}` })
  )
}

export function remarkItem({ tone, text, command }: Effect, before?: Child): HTMLElement {
  const after = command && [' ', h('code.command', command)]
  return h(`li.${tone}`, mark(tone), h('span', before, withCommands(text), after))
}

/** The text of a message, with each command that it quotes set as code. */
export function withCommands(text: string): Child {
  return text
    .split(/'(git (?:[^']|'\S*'(?=[ ']))*)'/)
    .map((part, index) => (index % 2 ? h('code.command', part) : part))
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

export function dateLabel(time: number): HTMLElement {
  const text = new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
  return h('span.when.quiet', text)
}

/** How long ago that was by the reader's clock, so that an old report does not look new. */
export function ageLabel(time: number): HTMLElement {
  return withAttributes(h('time.age.quiet', ago(time)), { 'data-at': time })
}

export function renewAges(): void {
  for (const label of document.querySelectorAll<HTMLElement>('.age')) {
    const text = ago(Number(label.dataset.at))
    if (label.textContent !== text) label.textContent = text
  }
}

export function counts({ added, removed }: Pick<Total, 'added' | 'removed'>): HTMLElement {
  return h(
    'span.counts',
    added > 0 && h('span.good', `+${added}`),
    removed > 0 && h('span.bad', `−${removed}`),
  )
}

export function listHeading(title: string, ...remark: Child[]): HTMLElement {
  return h('header.heading', h('h2', title), h('span.quiet', remark))
}

/** What an empty list says: the reason, and the commands that fill it. */
export function welcome(title: string, ...ways: [text: string, command: string][]): HTMLElement {
  return h(
    'div.welcome',
    h('h2', title),
    ways.map(([text, command]) => [h('p.quiet', text), h('code.command', command)]),
  )
}

export type Definition = [label: string, value: Child]

export function definitionList(all: Definition[]): HTMLElement {
  return h(
    'dl',
    all.map(([label, value]) => value && h('div', h('dt', label), h('dd', value))),
  )
}

export function failureView({ message, next }: Failure): HTMLElement {
  return h(
    'div.callout.bad',
    h('p.text', withCommands(sentence(message))),
    h('p.quiet', withCommands(sentence(next))),
  )
}
