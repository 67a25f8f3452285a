import type { Project } from '../project.js'
import type { Prompt } from '../store/prompts.js'
import type { State } from '../store/state-format.js'

const MAX_LINE_LENGTH = 200

/**
 * What was asked on the way to a state, oldest first. A reconciliation or a replay starts with
 * what was asked of the work that it carries over.
 */
export function promptsBehind(project: Project, state: State): Prompt[] {
  const source =
    state.kind === 'accepted' &&
    (project.states.edgeTarget(state.id, 'replays') ?? project.states.proposalBehind(state))
  if (source) return promptsBehind(project, source)

  const own = project.prompts.upTo(state)
  const conflicted = own[0] && project.states.edgeTarget(own[0].id, 'reconciles')
  return conflicted ? [...promptsBehind(project, conflicted), ...own] : own
}

export function promptLine(project: Project, id: string): string {
  return firstLine(project.prompts.textOf(id, MAX_LINE_LENGTH + 1) ?? '')
}

export function firstLine(text: string): string {
  const characters = [...text.split('\n', 1)[0]!]
  return (
    characters.slice(0, MAX_LINE_LENGTH).join('') + (characters.length > MAX_LINE_LENGTH ? '…' : '')
  )
}
