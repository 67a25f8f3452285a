import type { Project } from '../project.js'
import { type Prompt, promptsUpTo, promptText } from '../store/prompts.js'
import type { State } from '../store/state.js'
import { edgeTarget, proposalBehind } from '../store/states.js'

const LONGEST_LINE = 200

/**
 * What was asked on the way to a state, oldest first. A reconciliation or a replay starts with
 * what was asked of the work that it carries over.
 */
export function promptsBehind(project: Project, state: State): Prompt[] {
  const source = edgeTarget(project, state.id, 'replays') ?? proposalBehind(project, state)
  if (source) return promptsBehind(project, source)

  const own = promptsUpTo(project, state)
  const conflicted = own[0] && edgeTarget(project, own[0].id, 'reconciles')
  return conflicted ? [...promptsBehind(project, conflicted), ...own] : own
}

export function promptLine(project: Project, id: string): string {
  return firstLine(promptText(project, id, LONGEST_LINE + 1) ?? '')
}

export function firstLine(text: string): string {
  const characters = [...text.split('\n', 1)[0]!]
  return characters.slice(0, LONGEST_LINE).join('') + (characters.length > LONGEST_LINE ? '…' : '')
}
