// Draws the graph as one SVG for each row. Lines cross a row's edges upright, so that rows join.
import type { StateKind } from '../../../hop/store/state-format.js'
import type { GraphNode } from '../../../hop/views/graph.js'
import { svg } from './dom.js'
import { colourClassOf } from './labels.js'

const ROW_HEIGHT = 32
const MIDDLE = ROW_HEIGHT / 2
const MARGIN = 18
const MAX_LANE_WIDTH = 16

export interface RowDrawing {
  kind: StateKind
  width: number
  /** Where the state's own node is. */
  x: number
  /** An SVG path for each colour. */
  lines: Record<string, string>
}

/** A drawing for each state. Many lanes are drawn closer together, to leave room for titles. */
export function rowDrawings(states: readonly GraphNode[], maxWidth: number): RowDrawing[] {
  const last = states.reduce((most, { lanes }) => Math.max(most, lanes.lane, ...lanes.below), 0)
  const step = Math.min(MAX_LANE_WIDTH, Math.floor((maxWidth / last) * 4) / 4)
  const x = (lane: number): number => MARGIN + lane * step
  // The colour of the line that each lane holds so far.
  const hues: string[] = []

  return states.map(({ kind, agent, lanes: { lane: own, above, below, through } }) => {
    const lines: RowDrawing['lines'] = {}
    const draw = (hue: string, path: string): void => void (lines[hue] = (lines[hue] ?? '') + path)
    for (const lane of above) draw(hues[lane]!, curvePath(x(own), x(lane), 0))
    for (const lane of below) {
      const hue = kind === 'accepted' && lane === own ? 'trunk' : colourClassOf(agent)
      if (!through.includes(lane)) hues[lane] = lane === 0 && hue !== 'trunk' ? 'plain' : hue
      draw(hue, curvePath(x(own), x(lane), ROW_HEIGHT))
    }
    for (const lane of through) draw(hues[lane]!, `M${x(lane)} 0V${ROW_HEIGHT}`)
    return { kind, width: x(last) + MARGIN, x: x(own), lines }
  })
}

/** The drawing of a row that is listed without its neighbours. */
export function loneDrawing(kind: StateKind): RowDrawing {
  return { kind, width: 2 * MARGIN, x: MARGIN, lines: {} }
}

export function rowPicture({ kind, width, x, lines }: RowDrawing): SVGElement {
  const paths = Object.entries(lines).map(([hue, d]) => svg('path', { d, class: `lane ${hue}` }))
  const frame = { width, height: ROW_HEIGHT, 'aria-hidden': 'true' }
  return svg('svg', frame, ...paths, node(kind, x, MIDDLE))
}

/** An SVG path from a node across to a lane, then along the lane to the row's top or bottom. */
function curvePath(from: number, to: number, edge: number): string {
  const radius = Math.min(12, Math.abs(to - from))
  const across = to - Math.sign(to - from) * radius
  const along = MIDDLE + Math.sign(edge - MIDDLE) * radius
  return `M${from} ${MIDDLE}H${across}Q${to} ${MIDDLE} ${to} ${along}V${edge}`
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
