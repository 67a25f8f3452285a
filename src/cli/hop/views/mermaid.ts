import type { Graph, GraphNode } from '../../../hop/views/graph.js'
import { shortId } from '../../state-words.js'
import { clip } from './layout.js'

const SHAPES = {
  prompt: ['([', '])'],
  checkpoint: ['(', ')'],
  proposal: ['{{', '}}'],
  accepted: ['[[', ']]'],
  failed: ['[/', '/]'],
  cancelled: ['[/', '/]'],
} as const

/** A flowchart, oldest state first. A solid arrow carries content; a dotted one only refers. */
export function mermaid({ states }: Graph): string[] {
  const oldestFirst = states.toReversed()
  const shown = new Set(states.map(({ id }) => id))
  const arrows = oldestFirst.flatMap(({ id, parents, edges }) =>
    [...new Set([...parents, ...edges.map(({ target }) => target)])]
      .filter((source) => shown.has(source))
      .map((source) => {
        const type = edges.find(({ target, type }) => target === source && type !== 'follows')?.type
        return `  ${source} ${parents.includes(source) ? '-->' : '-.->'}${type ? `|${type}|` : ''} ${id}`
      }),
  )
  return ['flowchart TD', ...oldestFirst.map(nodeLine), ...arrows]
}

function nodeLine({ id, kind, title }: GraphNode): string {
  // Mermaid reads HTML, Markdown and directives in a label, but takes an entity for its character.
  // It finds the `$$` of a formula even then, unless something stands between the two.
  const label = clip(title, 48)
    .replaceAll('$', '$\u200b')
    .replace(/[^\p{L}\p{N} ,.]/gu, (each) => `#${each.codePointAt(0)};`)
  const [open, close] = SHAPES[kind]
  return `  ${id}${open}"${shortId(id)}<br>${label}"${close}`
}
