import { type FileChange, fileChanges, type TreePair } from '../../git/diff/patches.js'
import { CommandError } from '../../system/errors.js'
import { selectAttempt } from '../attempts/select.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import { type AttemptSummary, summarizeAttempt } from './attempt-summary.js'
import { currentAttempt } from './select.js'

export interface CompareOptions {
  /**
   * Attempts, or states of them. Naming only one compares all the attempts at its task. By default,
   * the task is that of the current attempt, or else of the newest.
   */
  states?: readonly string[]
}

export interface ComparedAttempt extends AttemptSummary {
  files: FileChange[]
  answer: string | null
  /** An earlier attempt of the list that has exactly the same content. */
  sameAs: string | null
}

export interface Comparison {
  attempts: ComparedAttempt[]
}

export async function compare(project: Project, options: CompareOptions = {}): Promise<Comparison> {
  const attempts = selectRivals(project, options.states ?? [])
  const summaries = await Promise.all(attempts.map((attempt) => summarizeAttempt(project, attempt)))
  const pairs = summaries.map(({ baseTree, tree }): TreePair => [baseTree, tree])
  const files = await fileChanges(project.repository, pairs)
  return {
    attempts: summaries.map((summary, index) => ({
      ...summary,
      files: files[index]!,
      answer: project.attempts.answerOf(summary.attempt.id),
      sameAs:
        summaries.slice(0, index).find(({ tree }) => tree === summary.tree)?.attempt.id ?? null,
    })),
  }
}

function selectRivals(project: Project, given: readonly string[]): Attempt[] {
  const named = given.map((each) => selectAttempt(project, each))
  if (named.length > 1) return [...new Map(named.map((each) => [each.id, each])).values()]
  const one = named[0] ?? currentAttempt(project) ?? project.attempts.newest()
  if (one) return project.attempts.all(one.taskId)
  throw new CommandError('no_attempt', 'there is no attempt to compare', {
    next: "start some with 'git hop run -n 2 PROMPT -- AGENT'",
  })
}
