// Elements are made here, and a string always becomes a text node: nothing is parsed as markup.
import type { Verdict } from '../../../hop/views/evidence.js'
import type { Total } from '../../../hop/views/diff-total.js'
import { safeBlock } from '../../text.js'
import type { Remark } from '../../state-words.js'

export type Child = Node | string | false | null | undefined | readonly Child[]

const AGENT_HUES = 6
const MARKS = { good: '✓', bad: '✕', warn: '!', plain: '•' }

/** Makes an HTML element. `name` is its tag with its classes, as in `span.id.accepted`. */
export function h(name: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = name.split('.')
  const element = document.createElement(tag!)
  element.className = classes.join(' ')
  fill(element, children)
  return element
}

export function fill(element: Element, ...children: Child[]): void {
  const add = (child: Child): void => {
    if (typeof child === 'string') element.append(safeBlock(child))
    else if (child instanceof Node) element.append(child)
    else if (child) child.forEach(add)
  }
  element.replaceChildren()
  add(children)
}

export function withAttributes<E extends Element>(
  element: E,
  values: Record<string, string | number>,
): E {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, String(value))
  return element
}

export function svg(
  tag: string,
  values: Record<string, string | number>,
  ...children: Node[]
): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag)
  element.append(...children)
  return withAttributes(element, values)
}

/** A link that selects a state or an attempt. */
export function linkTo(id: string, classes: string, ...children: Child[]): HTMLElement {
  return withAttributes(h(`a.${classes}`, children), { href: `#${id}` })
}

const hues = new Map<string, number>()

/** The class that gives an agent its colour, on its name and on its lines in the graph. */
export function colourClassOf(agent: string | null): string {
  if (!agent) return 'plain'
  if (!hues.has(agent)) hues.set(agent, hues.size % AGENT_HUES)
  return `hue${hues.get(agent)}`
}

export function agentTag(agent: string | null): Child {
  return agent && h(`span.agent.${colourClassOf(agent)}`, agent)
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

export function dateLabel(time: number): HTMLElement {
  const text = new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
  return h('span.when.quiet', text)
}

export function counts({ added, removed }: Pick<Total, 'added' | 'removed'>): HTMLElement {
  return h(
    'span.counts',
    added > 0 && h('span.good', `+${added}`),
    removed > 0 && h('span.bad', `−${removed}`),
  )
}
