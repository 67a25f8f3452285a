// Draws the graph as pictures that lie over its rows. A new state can move every line, and the rows
// themselves then stay as they are.
import type { StateKind } from '../../../hop/store/state-format.js'
import type { GraphNode } from '../../../hop/views/graph.js'
import { svg } from './dom.js'
import { colourClassOf } from './labels.js'

const ROW_HEIGHT = 32
const ROWS_IN_PICTURE = 50
const MARGIN = 18
const MAX_LANE_WIDTH = 16

export interface Drawing {
  width: number
  /** From the top down. Lines cross their edges upright, so that they join. */
  pictures: SVGElement[]
}

/** Many lanes are drawn closer together, to leave room for titles. */
export function drawGraph(states: readonly GraphNode[], maxWidth: number): Drawing {
  const last = states.reduce((most, { lanes }) => Math.max(most, lanes.lane, ...lanes.below), 0)
  const step = Math.min(MAX_LANE_WIDTH, maxWidth / last)
  const x = (lane: number): number => MARGIN + lane * step
  const width = x(last) + MARGIN
  // The colour of the line that each lane holds so far.
  const hues: string[] = []

  function picture(rows: readonly GraphNode[]): SVGElement {
    const lines = new Map<string, string>()
    const add = (hue: string, path: string): unknown =>
      lines.set(hue, (lines.get(hue) ?? '') + path)
    const nodes = rows.map(({ kind, agent, lanes: { lane: own, above, below, through } }, row) => {
      const [top, middle, bottom] = [
        row * ROW_HEIGHT,
        (row + 0.5) * ROW_HEIGHT,
        (row + 1) * ROW_HEIGHT,
      ]
      for (const lane of above) add(hues[lane]!, curvePath(x(own), middle, x(lane), top))
      for (const lane of below) {
        const hue = kind === 'accepted' && lane === own ? 'trunk' : colourClassOf(agent)
        if (!through.includes(lane)) hues[lane] = lane === 0 && hue !== 'trunk' ? 'plain' : hue
        add(hue, curvePath(x(own), middle, x(lane), bottom))
      }
      for (const lane of through) add(hues[lane]!, `M${x(lane)} ${top}V${bottom}`)
      return node(kind, x(own), middle)
    })
    const paths = [...lines].map(([hue, d]) => svg('path', { d, class: `lane ${hue}` }))
    const frame = { width, height: rows.length * ROW_HEIGHT, 'aria-hidden': 'true' }
    return svg('svg', frame, ...paths, ...nodes)
  }

  const pictures: SVGElement[] = []
  for (let first = 0; first < states.length; first += ROWS_IN_PICTURE)
    pictures.push(picture(states.slice(first, first + ROWS_IN_PICTURE)))
  return { width, pictures }
}

/** An SVG path from a node across to a lane, then along the lane to the row's top or bottom. */
function curvePath(from: number, middle: number, to: number, edge: number): string {
  const radius = Math.min(12, Math.abs(to - from))
  const across = to - Math.sign(to - from) * radius
  const along = middle + Math.sign(edge - middle) * radius
  return `M${from} ${middle}H${across}Q${to} ${middle} ${to} ${along}V${edge}`
}

export function kindIcon(kind: StateKind): SVGElement {
  return svg('svg', { width: 16, height: 16, 'aria-hidden': 'true' }, node(kind, 8, 8))
}

function node(kind: StateKind, x: number, y: number): SVGElement {
  const values = { class: `node ${kind}`, transform: `translate(${x} ${y})` }
  if (kind === 'proposal') return svg('path', { ...values, d: 'M0-6.5 6.5 0 0 6.5-6.5 0Z' })
  if (kind === 'failed' || kind === 'cancelled')
    return svg('path', { ...values, d: 'M-4-4 4 4M4-4-4 4' })
  return svg('circle', { ...values, r: { accepted: 6.5, prompt: 4.5, checkpoint: 4.5 }[kind] })
}
