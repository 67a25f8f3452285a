// Elements are made here, and a string always becomes a text node: nothing is parsed as markup.
import { safeBlock } from '../../text.js'

export type Child = Node | string | false | null | undefined | readonly Child[]

/** An element that is costly to make, or that the reader can change. Its key says all it shows. */
export interface Keyed {
  key: string
  make(): HTMLElement
}

export type Block = HTMLElement | Keyed | '' | false | null | undefined | readonly Block[]

const drawn = new WeakMap<Element, Map<string, HTMLElement>>()

/** Makes an HTML element. `name` is its tag with its classes, as in `span.id.accepted`. */
export function h(name: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = name.split('.')
  const element = document.createElement(tag!)
  if (classes.length > 0) element.className = classes.join(' ')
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

export function keyed(shown: unknown, make: () => HTMLElement): Keyed {
  return { key: JSON.stringify(shown), make }
}

/**
 * Gives `parent` these children, and does not touch those that it has already. So an update takes
 * away no focus, selected text, scroll position or click in progress.
 */
export function update(parent: Element, ...blocks: Block[]): void {
  const before = drawn.get(parent) ?? new Map<string, HTMLElement>()
  const now = new Map<string, HTMLElement>()
  const add = (block: Block): void => {
    if (!block) return
    if (block instanceof HTMLElement) return add({ key: block.outerHTML, make: () => block })
    if (!('key' in block)) return block.forEach(add)
    let { key } = block
    while (now.has(key)) key += '+'
    now.set(key, before.get(key) ?? block.make())
  }
  add(blocks)
  for (const [key, element] of before) if (!now.has(key)) element.remove()
  let next = parent.firstChild
  for (const element of now.values()) {
    if (element === next) next = next.nextSibling
    else parent.insertBefore(element, next)
  }
  drawn.set(parent, now)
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

export function button(classes: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = h(`button.${classes}`, children)
  element.addEventListener('click', onClick)
  return element
}
