// What `cancel` and `complete` have in common: each ends one attempt, or several.
import type { Finished } from '../../../hop/attempts/close.js'
import { selectAttempt } from '../../../hop/attempts/select.js'
import type { Project } from '../../../hop/project.js'
import { type CommandError, toCommandError } from '../../../system/errors.js'
import { quoteList } from '../../../system/wording.js'
import type { Outcome } from '../../command.js'
import { statePositional } from '../attempt-arguments.js'

export const severalAttempts = {
  ...statePositional,
  more: { describe: 'More attempts', variadic: true },
} as const

/** Every name is looked up first, so that a mistyped one ends nothing. */
export async function finishEach(
  project: Project,
  { state, more }: { state?: string; more: string[] },
  finish: (state: string | undefined) => Promise<Finished>,
): Promise<Outcome & { finished: Finished[] }> {
  const names = [state, ...more]
  for (const name of names) selectAttempt(project, name)
  const finished: Finished[] = []
  for (const name of new Set(names)) {
    finished.push(await finish(name).catch((error) => Promise.reject(after(finished, error))))
  }
  const data = more.length > 0 ? { attempts: finished } : finished[0]
  return { data, notes: finished.flatMap(notesOn), finished }
}

function notesOn({ attempt, workspace, kept }: Finished): string[] {
  const stays = workspace ? [`the workspace '${workspace}' stays: ${kept}`] : []
  return [`'${attempt.name}' is ${attempt.status}`, ...stays]
}

/** Adds to an error which attempts were ended before it. */
function after(finished: Finished[], error: unknown): CommandError {
  const failure = toCommandError(error)
  if (finished.length === 0) return failure
  const names = quoteList(finished.map(({ attempt }) => attempt.name))
  failure.message += ` (${finished[0]!.attempt.status} before that: ${names})`
  return failure
}
