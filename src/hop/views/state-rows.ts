// The graph's rows for the page. Reading them again costs only the tasks in which something happened.
import { isLanding, latestReplay, undoOf } from '../landing/undone-or-replayed.js'
import type { Project } from '../project.js'
import type { State } from '../store/state-format.js'
import { type Entry, entryOf, newestStates } from './entries.js'
import { evidenceOf, proposedTreeOf } from './evidence.js'
import { type GraphNode, graphOf } from './graph.js'
import { shownChangeOf } from './select.js'
import { readStory, type Stories, type Story, type WholeStory } from './stories.js'

export interface StateRow extends GraphNode, Story {
  isLanding: boolean
  /** The undo that has taken this landing back. */
  undoneBy: string | null
}

export interface StateRows {
  states: StateRow[]
  more: boolean
}

interface Known {
  entry: Entry
  story: WholeStory
  undoneBy: string | null
  /** A landing also shows the checks of its proposal's tree. */
  proposedTree: string
}

export class StateRowReader {
  private known = new Map<string, Known>()
  private lastEvent?: number

  /** The newest `limit` states, or with 0, all. */
  read(project: Project, stories: Stories, limit: number): StateRows {
    return project.database.snapshot(() => {
      const isStale = this.staleTest(project)
      const { states: newest, more } = newestStates(project, limit, {})
      const shown = newest.map((state) => {
        const known = this.known.get(state.id)
        return known && !isStale(known) ? known : readState(project, state)
      })
      this.known = new Map(shown.map((each) => [each.entry.id, each]))
      this.lastEvent = project.audit.newest()

      const nodes = graphOf(project, { states: shown.map(({ entry }) => entry), more }).states
      const states = nodes.map((node, index) => {
        const { story, undoneBy } = shown[index]!
        return { ...node, ...stories.add(story), isLanding: isLanding(node), undoneBy }
      })
      return { states, more }
    })
  }

  /** Makes a test of whether the audit's events since the last read may have changed a row. */
  private staleTest({ audit, states, attempts }: Project): (known: Known) => boolean {
    const touched = new Set<string | null | undefined>()
    const events = this.lastEvent === undefined ? [] : audit.after(this.lastEvent)
    for (const { event, subject, detail } of events) {
      const check =
        event === 'evidence' ? (detail as { stateId: string | null; tree: string }) : undefined
      const state = states.find(check ? check.stateId : subject)
      // An undo or a replay reaches landings of other tasks, through any number of earlier ones.
      const isReaching =
        event === 'state.accepted' &&
        states.edgesOf(subject!).some(({ type }) => type === 'undoes' || type === 'replays')
      if (isReaching || event === 'state.forgotten') return () => true
      const taskId = event.startsWith('attempt.') ? attempts.get(subject!).taskId : state?.taskId
      touched.add(state?.id).add(taskId).add(check?.tree)
    }
    touched.delete(null)
    return ({ entry, proposedTree }) =>
      [entry.id, entry.taskId, entry.tree, proposedTree].some((key) => touched.has(key))
  }
}

function readState(project: Project, state: State): Known {
  const undo = isLanding(state) ? undoOf(project, latestReplay(project, state)) : undefined
  const checks = evidenceOf(project, state)
  return {
    entry: entryOf(project, state, checks),
    story: readStory(project, state, checks, shownChangeOf(project, state)),
    undoneBy: undo?.id ?? null,
    proposedTree: proposedTreeOf(project, state),
  }
}
