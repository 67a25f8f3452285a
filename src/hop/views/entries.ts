// States as lists show them.
import { UsageError } from '../../system/errors.js'
import type { Project } from '../project.js'
import type { Edge, State } from '../store/state-format.js'
import type { StateFilter } from '../store/states.js'
import { evidenceOf, type Verdict, verdictOf } from './evidence.js'
import { firstLine, promptLine } from './prompts.js'

export interface Entry extends State {
  /** One line: the start of its summary or prompt, or else what it is. */
  title: string
  /** The name of its attempt, if it has one. */
  name: string | null
  edges: Edge[]
  /** How the checks of exactly its tree went; null if there were none. */
  verdict: Verdict | null
}

export interface Page<Item = Entry> {
  /** The states, newest first. */
  states: Item[]
  /** The limit left older states out. */
  more: boolean
}

export function newestEntries(project: Project, limit: number, filter: StateFilter): Page {
  const { states, more } = newestStates(project, limit, filter)
  return { states: states.map((state) => entryOf(project, state)), more }
}

/** The newest `limit` states that pass the filter; all of them if `limit` is 0. */
export function newestStates(project: Project, limit: number, filter: StateFilter): Page<State> {
  if (!Number.isSafeInteger(limit) || limit < 0) {
    throw new UsageError('usage', `the limit '${limit}' is not a count`, {
      next: 'give a whole number, or 0 for no limit',
    })
  }
  const states = project.states.newest(limit ? limit + 1 : -1, filter)
  const shown = limit ? states.slice(0, limit) : states
  return { states: shown, more: states.length > shown.length }
}

/** A caller that has read the state's checks already passes them in. */
export function entryOf(
  project: Project,
  state: State,
  checks = evidenceOf(project, state),
): Entry {
  const edges = project.states.edgesOf(state.id)
  const verdict = verdictOf(checks)
  const name = state.attemptId && project.attempts.get(state.attemptId).name
  return { ...state, name, title: titleOf(project, state, edges), edges, verdict }
}

function titleOf(project: Project, state: State, edges: Edge[]): string {
  if (state.kind === 'prompt') return promptLine(project, state.id)
  if (state.summary) return firstLine(state.summary)
  if (state.origin === 'initial') return 'Where Hop began'
  if (state.origin) return `Commit ${state.commit.slice(0, 10)}`
  const cause = edges.find(({ type }) => type === 'restores' || type === 'merges')
  if (cause) return `${cause.type === 'restores' ? 'Restored' : 'Refreshed from'} ${cause.target}`
  return state.kind === 'checkpoint'
    ? pathsChanged(project, state)
    : `The attempt ${state.kind === 'failed' ? 'failed' : 'was cancelled'}`
}

function pathsChanged(project: Project, { id }: State): string {
  const { count, first } = project.states.manifestSummary(id)
  return count === 0 ? 'No changes' : first + (count > 1 ? ` and ${count - 1} more` : '')
}
