import { openProject } from '../../../hop/open-project.js'
import { type Graph, graph, type GraphNode } from '../../../hop/views/graph.js'
import { defineCommand } from '../../command.js'
import { table } from '../../table.js'
import { type Colours, coloursFor } from '../../text.js'
import { colourByKind, entryCells, limitOption, olderStatesNotes } from './layout.js'
import { mermaid } from './mermaid.js'

const NODES = {
  prompt: '○',
  checkpoint: '•',
  proposal: '◇',
  accepted: '●',
  failed: '×',
  cancelled: '×',
}

// A stroke's index is the sum of the directions that it joins: up 1, down 2, left 4 and right 8.
const STROKES = ' │││─╯╮┤─╰╭├─┴┬┼'

export const graphCommand = defineCommand({
  name: 'graph',
  summary: 'Draw the states, and how attempts leave and join the accepted line',
  description:
    'Newest first: ○ prompt, • checkpoint, ◇ proposal, ● accepted, × failed or cancelled.',
  positionals: { state: { describe: 'A state or an attempt: draw only its task' } },
  options: {
    ...limitOption(40),
    mermaid: {
      type: 'boolean',
      describe: 'Print a Mermaid flowchart; it holds the start of each prompt',
    },
  },
  served: true,
  repeatable: true,
  examples: [
    ['git hop graph', 'The newest states'],
    ['git hop graph --mermaid A_3f9c', 'One task, to paste into a document'],
  ],
  async run({ state, limit, mermaid: asMermaid }, context) {
    const data = graph(await openProject(context), { state, limit })
    const notes = olderStatesNotes(data.more)
    if (!asMermaid)
      return { data, lines: graphLines(coloursFor(context), data), notes, paged: true }
    const lines = mermaid(data)
    return { data: { ...data, mermaid: lines.join('\n') }, lines, notes }
  },
})

function graphLines(c: Colours, { states }: Graph): string[] {
  return table(states.map((node) => [strokes(c, node), ...entryCells(c, node)]))
}

function strokes(c: Colours, { kind, lanes }: GraphNode): string {
  const { lane: own, above, below, through } = lanes
  const joined = [own, ...above, ...below]
  const [left, right] = [Math.min(...joined), Math.max(...joined)]
  let row = ''
  for (let lane = 0; lane <= Math.max(right, ...through); lane++) {
    const passes = through.includes(lane)
    const up = passes || above.includes(lane) ? 1 : 0
    const down = passes || below.includes(lane) ? 2 : 0
    const toLeft = left < lane && lane <= right ? 4 : 0
    const toRight = left <= lane && lane < right ? 8 : 0
    // A line that is only crossed is drawn unbroken, so that it is not taken for a junction.
    const stroke = passes && !below.includes(lane) ? '│' : STROKES[up + down + toLeft + toRight]!
    row += (lane === own ? colourByKind(c, kind, NODES[kind]) : stroke) + (toRight ? '─' : ' ')
  }
  return row.trimEnd()
}
