import { type FileChange, fileChanges, type TreePair } from '../../git/diff/patches.js'
import { CommandError } from '../../system/errors.js'
import { type Attempt, selectAttempts } from '../store/attempts.js'
import { selectAttempt } from '../attempts/select.js'
import type { Project } from '../project.js'
import { answerOf } from './prompts.js'
import { type Standing, standingOf } from './attempt-summary.js'
import { currentAttempt } from './subject.js'

export interface CompareOptions {
  /**
   * Attempts, or states of them. One stands for all the attempts at its task; none, for those at
   * the current attempt's task, or else at the newest.
   */
  states?: readonly string[]
}

export interface Contender extends Standing {
  files: FileChange[]
  answer: string | null
  /** An earlier attempt of the list that has exactly the same content. */
  sameAs: string | null
}

export interface Comparison {
  attempts: Contender[]
}

export async function compare(project: Project, options: CompareOptions = {}): Promise<Comparison> {
  const attempts = attemptsMeant(project, options.states ?? [])
  const standings = await Promise.all(attempts.map((attempt) => standingOf(project, attempt)))
  const pairs = standings.map(({ baseTree, tree }): TreePair => [baseTree, tree])
  const files = await fileChanges(project.repository, pairs)
  return {
    attempts: standings.map((standing, index) => ({
      ...standing,
      files: files[index]!,
      answer: answerOf(project, standing.attempt.id),
      sameAs:
        standings.slice(0, index).find(({ tree }) => tree === standing.tree)?.attempt.id ?? null,
    })),
  }
}

function attemptsMeant(project: Project, typed: readonly string[]): Attempt[] {
  const named = typed.map((each) => selectAttempt(project, each))
  if (named.length > 1) return [...new Map(named.map((each) => [each.id, each])).values()]
  const one =
    named[0] ?? currentAttempt(project) ?? selectAttempts(project, 'ORDER BY rowid DESC LIMIT 1')[0]
  if (one) return selectAttempts(project, 'WHERE task_id = ? ORDER BY rowid', one.taskId)
  throw new CommandError('no_attempt', 'there is no attempt to compare', {
    next: "start some with 'git hop run -n 2 PROMPT -- AGENT'",
  })
}
