import { readHead } from '../../git/refs/read.js'
import type { Project } from '../project.js'
import type { EdgeType } from '../store/state-format.js'
import { type Entry, newestEntries, type Page } from './entries.js'
import { type Lanes, layOut } from './lanes.js'
import { selectTask } from './select.js'

export interface GraphOptions {
  /** A state or an attempt: draws only its task. */
  state?: string
  /** How many states to draw. Default: 40. 0 means all. */
  limit?: number
}

export interface GraphNode extends Entry {
  /** The states that its content comes from; the first is the one that it continues. */
  parents: string[]
  lanes: Lanes
}

export type Graph = Page<GraphNode>

const CONTINUES: EdgeType[] = ['follows', 'forks']
const BRINGS_IN: EdgeType[] = ['lands', 'merges', 'reconciles']

export function graph(project: Project, { state, limit = 40 }: GraphOptions = {}): Graph {
  const page = newestEntries(project, limit, { taskId: selectTask(project, state) })
  return graphOf(project, page, { isOneTask: state !== undefined })
}

export function graphOf(
  project: Project,
  { states, more }: Page,
  { isOneTask = false } = {},
): Graph {
  const shown = new Set(states.map(({ id }) => id))
  // A line to a state that is not shown is drawn only if the limit is what hides that state.
  const isDrawn = (id: string): boolean => shown.has(id) || (more && !isOneTask)
  const nodes = states.map((entry) => ({ ...entry, parents: parentsOf(entry) }))
  const { ref } = readHead(project.repository)
  const trunk = states.find(({ origin, branch }) => origin && branch === ref)?.id
  const lanes = layOut(
    nodes.map(({ id, parents, origin }) => ({
      id,
      parents: parents.filter(isDrawn),
      isTrunk: origin !== null,
    })),
    trunk,
  )
  return { states: nodes.map((node, index) => ({ ...node, lanes: lanes[index]! })), more }
}

function parentsOf({ edges, baseId }: Entry): string[] {
  const targets = (types: EdgeType[]): string[] =>
    edges.filter(({ type }) => types.includes(type)).map(({ target }) => target)
  const continued = targets(CONTINUES)[0] ?? baseId
  return [...new Set([...(continued ? [continued] : []), ...targets(BRINGS_IN)])]
}
