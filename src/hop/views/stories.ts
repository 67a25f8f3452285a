// What a click on a state or an attempt shows. What several share is held once, and named by a key.
import type { TreePair } from '../../git/diff/patches.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { Prompt } from '../store/prompts.js'
import type { State } from '../store/state-format.js'
import type { Check } from './evidence.js'
import { promptsBehind } from './prompts.js'

const LONGEST_TEXT = { prompt: 16_000, answer: 8000 }

export interface Story {
  promptIds: string[]
  checks: Pick<Check, 'id' | 'on' | 'superseded'>[]
  /** A position in `diffs`; null if nothing changed. */
  diff: number | null
}

export interface StoryTexts {
  prompts: Record<string, Prompt>
  /** The agents' final answers, by attempt id. */
  answers: Record<string, string>
  /** `isShortened` says that the report holds less of the output than hop.db does. */
  evidence: Record<string, Evidence & { isShortened?: boolean }>
}

/** A story with its texts in it. */
export interface WholeStory {
  prompts: Prompt[]
  checks: Check[]
  attemptId: string | null
  answer: string | null
  trees: TreePair
}

export function readStory(
  project: Project,
  state: State,
  checks: Check[],
  trees: TreePair,
): WholeStory {
  const { attemptId } = state
  const answer = project.attempts.answerOf(attemptId)
  const prompts = promptsBehind(project, state).map((prompt) => ({
    ...prompt,
    text: shortened(prompt.text, LONGEST_TEXT.prompt),
  }))
  return {
    prompts,
    checks,
    attemptId,
    answer: answer && shortened(answer, LONGEST_TEXT.answer),
    trees,
  }
}

/** Collects the texts and the pairs of trees that stories refer to. */
export class Stories {
  readonly texts: StoryTexts = { prompts: {}, answers: {}, evidence: {} }
  readonly pairs: TreePair[] = []
  private readonly positions = new Map<string, number>()

  add({ prompts, checks, attemptId, answer, trees }: WholeStory): Story {
    const { texts, positions } = this
    for (const prompt of prompts) texts.prompts[prompt.id] ??= prompt
    for (const check of checks) texts.evidence[check.id] ??= check
    if (answer) texts.answers[attemptId!] ??= answer
    const key = trees.join()
    if (trees[0] !== trees[1] && !positions.has(key)) positions.set(key, this.pairs.push(trees) - 1)
    return {
      promptIds: prompts.map(({ id }) => id),
      checks: checks.map(({ id, on, superseded }) => ({ id, on, superseded })),
      diff: positions.get(key) ?? null,
    }
  }
}

/** The start and the end of a text that is longer than `longest`. */
export function shortened(text: string, longest: number): string {
  const half = longest / 2
  const omitted = text.length - longest
  if (omitted <= 0) return text
  return `${text.slice(0, half)}\n[${omitted} characters left out]\n${text.slice(-half)}`
}
